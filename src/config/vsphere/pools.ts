import { suggest } from '../../suggest.js';
import { present } from '../fields.js';
import { defaultReplicas } from '../pools.js';
import { type Path, type Problems, quoted } from '../problems.js';
import { generated } from './platform.js';
import type { GivenConfig, GivenPlatform, GivenSize } from './schema.js';
import type { VspherePool } from './types.js';

const leastMemoryMB = 4096;

const defaultsPath = ['platform', 'vsphere', 'defaultMachinePlatform'];

function zonesOf({ failureDomains }: GivenPlatform): string[] {
  return failureDomains?.length ? present(failureDomains.map((domain) => domain?.name)) : [generated.name];
}

/** Field by field, the pool's value beats defaultMachinePlatform's, which beats OpenShift's default. */
export function resolvePool(
  pool: GivenConfig['controlPlane'],
  poolPath: Path,
  platform: GivenPlatform,
  problems: Problems,
): VspherePool {
  const own = { size: pool?.platform?.vsphere, path: [...poolPath, 'platform', 'vsphere'] };
  const layers = [own, { size: platform.defaultMachinePlatform, path: defaultsPath }];
  const first = <Value>(read: (size: GivenSize) => Value | undefined): Value | undefined =>
    layers.map(({ size }) => size && read(size)).find(Boolean);
  const refuse = (field: keyof GivenSize, message: string): void => {
    const { path } = layers.find(({ size }) => size?.[field]) ?? own;
    if (!layers.some((layer) => problems.touches([...layer.path, field]))) problems.add([...path, field], message);
  };

  const known = zonesOf(platform);
  const resolved: VspherePool = {
    replicas: pool?.replicas ?? defaultReplicas,
    cpus: first((size) => size.cpus) ?? 4,
    coresPerSocket: first((size) => size.coresPerSocket) ?? 4,
    memoryMB: first((size) => size.memoryMB) ?? 16384,
    diskSizeGB: first((size) => size.osDisk?.diskSizeGB) ?? 120,
    zones: first(({ zones }) => (zones?.length ? present(zones) : undefined)) ?? known,
  };
  const { cpus, coresPerSocket, memoryMB } = resolved;
  if (cpus % coresPerSocket !== 0 && !layers.some(({ path }) => problems.touches([...path, 'coresPerSocket']))) {
    refuse('cpus', `${cpus} is not a multiple of coresPerSocket, which is ${coresPerSocket}. Change one of them`);
  }
  if (memoryMB < leastMemoryMB || memoryMB % 4 !== 0) {
    refuse('memoryMB', `is ${memoryMB}. Use a multiple of 4 that is at least ${leastMemoryMB}, such as 16384`);
  }
  const unknown = resolved.zones.find((zone) => !known.includes(zone));
  if (unknown !== undefined && !problems.touches(['platform', 'vsphere', 'failureDomains'])) {
    const near = suggest(unknown, known);
    const fix = near ? `Did you mean "${near}"?` : 'Use the `name` of an entry in platform.vsphere.failureDomains';
    refuse('zones', `${quoted(unknown)} is not a failure domain. ${fix}`);
  }
  return resolved;
}
