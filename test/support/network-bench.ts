import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import * as z from 'zod';
import { parseInstallConfig } from '../../dist/src/config/install-config.js';
import { parseSettings } from '../../dist/src/config/settings.js';
import { dnsAdviceFor, isPassingDnsFault } from '../../dist/src/dns/provider.js';
import { runJobs } from '../../dist/src/engine/run.js';
import { lifecyclesFor, schedule } from '../../dist/src/engine/schedule.js';
import { runChecks } from '../../dist/src/preflight.js';
import { ClusterState } from '../../dist/src/state/cluster-state.js';
import { LocalStore } from '../../dist/src/state/local-store.js';
import { stageNames, stages } from '../../dist/stages/stages.js';
import * as network from '../../dist/stages/vsphere/network/index.js';
import { bootstrapRecordSteps, externalBalancer, networkSteps } from '../../dist/stages/vsphere/network/steps.js';
import { networkValueTypes } from '../../dist/stages/vsphere/network/values.js';
import { enginePath } from './engine.ts';
import { newFolder, root } from './install-dir.ts';

const sample = (name) => parse(readFileSync(join(root, 'fixtures/vsphere', name), 'utf8'));
const bytes = (document) => Buffer.from(stringify(document));

export async function newState(infraId = 'lab-abcde') {
  const state = new ClusterState(new LocalStore(newFolder()));
  await state.createIdentity({ infraId, release: '4.18.0' });
  return state;
}

/**
 * The steps for addresses and DNS on the real engine, with no vCenter. `vsphere` and `config` change the sample
 * files, `machines` names those that exist, and the rest replaces parts of the session.
 */
export function networkBench(state, { vsphere = {}, config: changes = {}, workers = 2, machines = [], ...parts }) {
  const given = { ...sample('install-config.yaml'), compute: [{ name: 'worker', replicas: workers }], ...changes };
  const config = parseInstallConfig(bytes(given), 'install-config.yaml');
  const file = bytes({ vsphere: { ...sample('installer.yaml').vsphere, ...vsphere } });
  const settings = parseSettings(file, 'installer.yaml', { stages: stageNames, config });
  const said = [];
  const events = [];
  const session = {
    ...{ config, settings, state, env: {}, trust: async () => ({ authorities: [] }) },
    pacing: { signal: new AbortController().signal, interval: (milliseconds) => milliseconds / 1000 },
    say: (_, message) => said.push(message),
    dnsServer: () => {
      throw new Error('This test has no DNS server');
    },
    terraform: async () => ({
      path: enginePath(),
      env: network.withNetworkEnvironment({ PATH: process.env.PATH, ...parts.terraformEnv }, session),
      cacheDir: parts.cacheDir,
    }),
    ...parts,
  };

  const { domain, machineNetwork } = config;
  const infraId = async () => (await state.requireIdentity()).infraId;
  const manifests = {
    ...{ kind: 'task', name: 'manifests', inputs: [], follows: [], outputs: ['cluster', 'placement'] },
    run: async () => ({ cluster: { infraId: await infraId(), domain, machineNetwork }, placement: [] }),
  };
  const machineRow = { type: 'vsphere_virtual_machine', find: async () => machines.map(asMachine) };
  const platform = {
    stages,
    steps: [
      manifests,
      ...networkSteps(session),
      ...bootstrapRecordSteps(session),
      ...(settings.vsphere.balancer.external ? [externalBalancer(session)] : []),
    ],
    valueTypes: { ...networkValueTypes, cluster: z.any(), placement: z.any() },
    kinds: async (ids) => [machineRow, ...(await network.networkKinds(session, await infraId(), ids))],
    tagger: async () => ({ handleOf: () => undefined }),
    afterDestroy: network.afterDestroy(session),
    isIrreplaceable: () => false,
    followsInputs: () => false,
    isPassingFault: isPassingDnsFault,
    adviceFor: dnsAdviceFor,
  };
  const { terraform, pacing } = session;
  const installation = { state, platform, userTags: [], terraform, pacing, emit: (event) => events.push(event) };
  return {
    ...{ session, installation, said, events },
    async create() {
      const request = { lifecycles: lifecyclesFor(stages, [], {}), bootstrapped: await state.has('handed-over') };
      await runJobs(installation, await schedule(installation, request));
      return (await state.record('addresses')).outputs;
    },
    async preflight() {
      const planned = [...platform.steps.map(({ name }) => name), 'load-balancers'];
      const problems = await runChecks(network.networkChecks(session), { planned, applying: planned }, []);
      return problems.map(({ level, message }) => `${level} ${message}`).join('\n');
    },
  };
}

const asMachine = (name) => ({ kind: 'vsphere_virtual_machine', id: name, name, stage: 'cluster', verdict: 'ours' });
