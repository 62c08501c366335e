import { randomBytes } from 'node:crypto';
import { mkdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { ExitCode } from '../../src/errors.js';
import { Account } from '../../src/sandbox/account/account.js';
import type { Sandbox } from '../../src/sandbox/host/client.js';
import { minutes, NotYet, seconds, waitUntil } from '../../src/wait.js';
import { print, printTable, progress } from '../support/report.js';
import { type Changes, change, Trial } from '../support/trial.js';
import { crowdIbmCloud, crowdVcenter } from './foreign.js';
import type { Usage } from './probe.js';

/** One cluster's life, in order, and then a whole install in one process. */
const commands = [
  'validate --offline',
  'validate',
  'schema',
  'completion bash',
  'graph',
  'create manifests',
  'synth --out ../export',
  'create ignition-configs',
  'create cluster --no-wait',
  'wait-for bootstrap-complete',
  'create cluster --no-wait',
  'plan',
  'destroy bootstrap',
  'wait-for install-complete',
  'status',
  'output',
  'list clusters',
  'unlock',
  'destroy cluster --dry-run',
  'destroy cluster',
  'create cluster',
];

interface Subject {
  fixture: string;
  settings?: Changes;
  /** Fills the account with other people's resources. */
  crowd(account: Account, total: number): void;
  /** The most with which an install completes. */
  mostWorkers?: number;
}

const subjects = {
  // A pool takes 50 members.
  powervs: { fixture: 'demo', crowd: crowdIbmCloud, mostWorkers: 45 },
  vsphere: {
    fixture: 'vsphere',
    crowd: crowdVcenter,
    settings: { 'vsphere.addresses.range': '192.0.2.100-192.0.2.250' },
  },
};

const large = { foreignResources: 20_000, workers: 100, manifestBytes: 3_500_000 };

async function measure(trial: Trial, sandbox: Sandbox, command: string): Promise<(string | number)[]> {
  const calls = async () => Object.values(await sandbox.requestCounts()).reduce((a, b) => a + b, 0);
  const before = await calls();
  const node = [process.execPath, '--import', new URL('probe.js', import.meta.url).href];
  // A process starts with the peak memory of the one that it was forked from, so a small shell goes in between.
  const { stdio, durationMs } = await execa(
    'sh',
    ['-c', '"$@"; exit', 'sh', ...node, ...trial.argumentsFor(command.split(' '))],
    { cwd: trial.dir, env: trial.env, extendEnv: false, stdio: ['ignore', 'pipe', 'pipe', 'pipe'] },
  );
  const { maxRSS, userCPUTime, systemCPUTime, requests }: Usage = JSON.parse(stdio[3]);
  const cpuSeconds = (userCPUTime + systemCPUTime) / 1e6;
  return [
    (durationMs / 1000).toFixed(2),
    cpuSeconds.toFixed(2),
    Math.round(maxRSS / 1024),
    requests,
    (await calls()) - before,
  ];
}

/** Ballast that does not compress, in ConfigMaps under the size that Kubernetes takes. */
async function addManifests(dir: string): Promise<void> {
  const names = ['a', 'b', 'c', 'd', 'e'].map((letter) => `ballast-${letter}`);
  await mkdir(join(dir, 'openshift'), { recursive: true });
  for (const name of names) {
    const data = { text: randomBytes(large.manifestBytes / names.length / 2).toString('hex') };
    const manifest = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'default' }, data };
    await writeFile(join(dir, 'openshift', `99-${name}.yaml`), JSON.stringify(manifest));
  }
}

async function prepareWholeInstall(dir: string, workers: number): Promise<void> {
  await change(join(dir, 'install-config.yaml'), { 'compute.0.replicas': workers });
  await addManifests(dir);
}

async function awaitWorkers(sandbox: Sandbox, count: number): Promise<void> {
  const pace = { signal: new AbortController().signal, interval: (ms: number) => ms, waitingFor: progress };
  await waitUntil(pace, { everyMs: seconds(1), limitMs: minutes(5), exitCode: ExitCode.other }, async () => {
    const made = (await sandbox.inventory()).filter(
      ({ kind, name }) => kind === 'ibm_pi_instance' && name.includes('-worker-'),
    );
    return made.length >= count || new NotYet(`${count - made.length} more workers`);
  });
}

export function costOfCommands(platform: keyof typeof subjects, size: 'small' | 'large'): Promise<void> {
  const { fixture, settings, crowd, mostWorkers = large.workers }: Subject = subjects[platform];
  const workers = size === 'large' ? large.workers : 3;
  return Trial.with({ fixture, changes: { 'compute.0.replicas': workers } }, async (trial) => {
    if (settings) await change(join(trial.dir, 'installer.yaml'), settings);
    if (size === 'large') {
      await trial.installer('sandbox', 'inventory');
      await trial.installer('sandbox', 'stop');
      const account = Account.open(trial.sandboxDir, { speed: 1000 });
      crowd(account, large.foreignResources);
      account.close();
    }
    const sandbox = await trial.holdSandbox(1000);
    const foreign = (await sandbox.inventory()).length;
    let ignitionBytes = 0;
    const rows = [];
    for (const [index, command] of commands.entries()) {
      // The ingress of so many workers never becomes ready. Only their machines matter here.
      if (workers > mostWorkers && command === 'wait-for install-complete') {
        await awaitWorkers(sandbox, workers);
        continue;
      }
      if (size === 'large' && command === 'create cluster') await prepareWholeInstall(trial.dir, mostWorkers);
      const figures = await measure(trial, sandbox, command);
      progress(`${size}: ${command}: ${figures.join(' ')}`);
      rows.push([
        `\`${command.replace(/ --out.*/, '')}\`${commands.indexOf(command) < index ? ', again' : ''}`,
        ...figures,
      ]);
      if (size === 'large' && command === 'create manifests') await addManifests(trial.dir);
      if (command === 'create ignition-configs') ignitionBytes = (await stat(join(trial.dir, 'bootstrap.ign'))).size;
    }
    print(
      `The ${size} input on ${platform}: bootstrap.ign of ${(ignitionBytes / 1e6).toFixed(1)} MB, ${workers} workers, foreign resources: ${foreign}.`,
    );
    printTable(['Command', 'Seconds', 'CPU seconds', 'Peak MiB', 'Own calls', 'All calls'], rows);
  });
}
