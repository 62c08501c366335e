import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { execa } from 'execa';
import which from 'which';
import { toJson } from '../../src/json.js';
import { print, printTable, times } from '../support/report.js';
import { Trial } from '../support/trial.js';
import { installAndCapture, type PeerStack } from './peer-stacks.js';
import { race } from './race.js';

interface Peer {
  program: string;
  args: string[];
  env: Record<string, string>;
  layOut(folder: string, stacks: PeerStack[]): Promise<void>;
}

const peers: Record<string, Peer> = {
  "cdktf deploy '*'": {
    program: 'cdktf',
    args: ['deploy', '*', '--auto-approve', '--skip-provider-lock'],
    env: { DISABLE_VERSION_CHECK: 'true', CI: '1' },
    async layOut(folder, stacks) {
      const app = `"${process.execPath}" "${join(import.meta.dirname, 'cdktf-app.js')}"`;
      const project = { language: 'typescript', app, projectId: 'bench', sendCrashReports: 'false' };
      await writeFile(join(folder, 'cdktf.json'), toJson(project));
      await writeFile(join(folder, 'stacks.json'), toJson(stacks));
    },
  },
  'terragrunt run --all apply': {
    program: 'terragrunt',
    args: ['run', '--all', '--non-interactive', 'apply'],
    env: { TG_TF_PATH: 'terraform' },
    async layOut(folder, stacks) {
      for (const { name, configuration, needs } of stacks) {
        const paths = JSON.stringify(needs.map((other) => `../${other}`));
        await mkdir(join(folder, name));
        await writeFile(join(folder, name, 'main.tf.json'), toJson(configuration));
        await writeFile(join(folder, name, 'terragrunt.hcl'), `dependencies {\n  paths = ${paths}\n}\n`);
      }
    },
  },
};

const rounds = 5;

export function costBesidePeers(): Promise<void> {
  return Trial.with({}, async (trial) => {
    const sandbox = await trial.holdSandbox(1000);
    const stacks = await installAndCapture(trial);
    // At the cloud's own speed the cluster stays in bootstrap. Past it, the installer would skip four stacks.
    await trial.holdSandbox(1);
    const entries = new Map<string, () => Promise<unknown>>([
      ['installer create cluster --no-wait', () => trial.installer('create', 'cluster', '--no-wait')],
    ]);
    for (const [name, { program, args, env, layOut }] of Object.entries(peers)) {
      if (!(await which(program, { nothrow: true }))) {
        print(`\`${program}\` is not on PATH, so it is left out.`);
        continue;
      }
      const cwd = join(trial.folder, program);
      await mkdir(cwd);
      await layOut(cwd, stacks);
      const options = { cwd, env: { ...trial.terraformEnv(sandbox), ...env }, extendEnv: false } as const;
      entries.set(name, () => execa(program, args, { ...options, stdin: 'ignore' }));
    }

    const changingCalls = async () => ({ ...(await sandbox.requestCounts()), GET: 0, HEAD: 0 });
    const before = await changingCalls();
    const medians = await race(entries, rounds);
    if (!isDeepStrictEqual(await changingCalls(), before)) throw new Error('A run changed the account');
    const ours = medians[0]?.[1] ?? 0;
    print(`With nothing to change in ${stacks.length} stacks, as the median of ${rounds} runs.`);
    printTable(
      ['Command', 'Seconds', 'Against the installer'],
      medians.map(([name, seconds]) => [`\`${name}\``, seconds.toFixed(2), times(seconds / ours)]),
    );
  });
}
