import { check } from '../check.js';
import { checkCommon, type Reading, resolveCommon } from '../common.js';
import { withoutFinalDot } from '../fields.js';
import { resolveMachineNetworks } from '../networking.js';
import type { Problems } from '../problems.js';
import { withLogin, withWorkers } from './document.js';
import { resolvePlatform } from './platform.js';
import { resolvePool } from './pools.js';
import { architecture, configSchema, type GivenConfig } from './schema.js';
import { mostWorkers, type VsphereConfig } from './types.js';

const defaultMachineNetwork = '10.0.0.0/16';
/** A node's name is also the value of a label. */
const longestHostName = 63;

function checkNames({ metadata, baseDomain }: GivenConfig, workers: number, problems: Problems): void {
  if (!metadata?.name || !baseDomain) return;
  const path = ['metadata', 'name'];
  if (metadata.name.includes('.')) problems.add(path, 'has a dot, which OpenShift refuses on vSphere. Use "-"');
  const lastWorker = `worker-${Math.min(workers, mostWorkers) - 1}`;
  const role = lastWorker.length > 'bootstrap'.length ? lastWorker : 'bootstrap';
  const host = `${role}.${metadata.name}.${withoutFinalDot(baseDomain)}`;
  if (host.length > longestHostName) {
    problems.add(
      path,
      `makes the host name ${host} ${host.length} characters long, and a node's may have ${longestHostName}. Shorten it or baseDomain`,
    );
  }
}

export function readVsphereConfig(data: unknown, reading: Reading): VsphereConfig {
  const { fromAssets, problems } = reading;
  const schema = configSchema();
  const document = check(schema, data, problems, { keepsUnknown: fromAssets });
  checkCommon(document, reading);

  const [first, second] = resolveMachineNetworks(document.networking ?? {}, defaultMachineNetwork, problems);
  if (second) problems.add(second.path, 'is a second machine network, and all machines share one. Keep one');
  const given = document.platform?.vsphere;
  const resolved = resolvePlatform(given, reading);
  const controlPlane = resolvePool(document.controlPlane, ['controlPlane'], given ?? {}, problems);
  const compute = resolvePool(document.compute?.[0], ['compute', 0], given ?? {}, problems);
  if (compute.replicas > mostWorkers) {
    problems.add(['compute', 0, 'replicas'], `is more than the load balancer has room for. Use at most ${mostWorkers}`);
  }
  checkNames(document, compute.replicas, problems);
  if (!resolved) throw problems.toError();

  const common = resolveCommon(document, { machineNetwork: first?.cidr, architecture }, problems);
  // An unknown key may hold the anchor that the password comes from, and we store the document.
  const password = JSON.stringify(resolved.login.password)?.slice(1, -1);
  const kept = Object.entries(common.document).filter(
    ([key, value]) => !password || Object.hasOwn(schema.shape, key) || !JSON.stringify(value).includes(password),
  );
  const config: VsphereConfig = {
    ...common,
    ...resolved,
    platformName: 'vsphere',
    controlPlane,
    compute,
    document: Object.fromEntries(kept),
  };
  return withWorkers(withLogin(config, config.login), compute.replicas);
}
