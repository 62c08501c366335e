import * as z from 'zod';
import type { Checked } from '../check.js';
import { oneOf, unquoteNumber, wholeNumber } from '../fields.js';
import { defaultReplicas, poolSchemas } from '../pools.js';
import type { Path, Problems } from '../problems.js';
import type { MachinePool } from '../types.js';
import { regionOfZone, sysTypeNames } from './regions.js';

const maximums: Record<string, { memoryGiB: number; processors: number }> = {
  s922: { memoryGiB: 942, processors: 15 },
  e980: { memoryGiB: 15307, processors: 143 },
};

const quarters = 'must be a number in steps of 0.25. Write it like 0.5 or 2';

/** OpenShift decodes a whole number only without quotes, and a fraction only with them. */
const processors = z
  .preprocess(unquoteNumber, z.number({ error: quarters }).multipleOf(0.25, { error: quarters }))
  .transform((count) => (Number.isInteger(count) ? count : String(count)));

export const sizeSchema = z.object({
  memoryGiB: wholeNumber(4).optional(),
  processors: processors.optional(),
  procType: oneOf(['Shared', 'Capped', 'Dedicated']).optional(),
  sysType: oneOf(sysTypeNames).optional(),
  smtLevel: z
    .preprocess(
      (level) => (typeof level === 'number' ? String(level) : level),
      oneOf(['1', '2', '3', '4', '5', '6', '7', '8', 'on', 'off']),
    )
    .optional(),
  volumeIDs: z.array(z.guid({ error: 'is not a UUID. Give the ID of a volume' })).optional(),
});

export const pools = poolSchemas('Power VS', 'ppc64le', z.object({ powervs: sizeSchema.optional() }));

type Size = Checked<z.output<typeof sizeSchema>>;

interface PoolContext {
  defaultSize: Size | undefined;
  zone: string | undefined;
  fromAssets: boolean;
  problems: Problems;
}

/** Field by field, the pool's value beats defaultMachinePlatform's, which beats OpenShift's default. */
export function resolvePool(
  pool: Checked<z.output<typeof pools.controlPlane>> | undefined,
  poolPath: Path,
  { defaultSize, zone, fromAssets, problems }: PoolContext,
): MachinePool {
  const own = { size: pool?.platform?.powervs, path: [...poolPath, 'platform', 'powervs'] };
  const layers = [own, { size: defaultSize, path: ['platform', 'powervs', 'defaultMachinePlatform'] }];
  // openshift-install writes an unset `processors` back as 0.
  const layerOf = (field: keyof Size) =>
    layers.find(({ size }) => (fromAssets ? size?.[field] : size?.[field] !== undefined));
  const pathOf = (field: keyof Size): Path => [...(layerOf(field) ?? own).path, field];
  const refuse = (field: keyof Size, message: string): void => {
    if (!layers.some(({ path }) => problems.touches([...path, field]))) problems.add(pathOf(field), message);
  };

  const resolved: MachinePool = {
    replicas: pool?.replicas ?? defaultReplicas,
    memoryGiB: layerOf('memoryGiB')?.size?.memoryGiB ?? 32,
    processors: Number(layerOf('processors')?.size?.processors ?? 0.5),
    procType: layerOf('procType')?.size?.procType ?? 'Shared',
    sysType: layerOf('sysType')?.size?.sysType,
  };
  const { procType, sysType } = resolved;
  const least = procType === 'Dedicated' ? 1 : 0.5;
  if (resolved.processors < least) {
    refuse('processors', `${resolved.processors} is too few for ${procType} processors. Set it to at least ${least}`);
  }
  if (!sysType) return resolved;
  for (const field of ['memoryGiB', 'processors'] as const) {
    const most = maximums[sysType]?.[field];
    if (most && resolved[field] > most) refuse(field, `is more than an ${sysType} has. Use at most ${most}`);
  }
  const offered = zone && regionOfZone(zone)?.zones[zone];
  if (offered && !offered.includes(sysType)) {
    problems.warn(pathOf('sysType'), `${zone} is not known to offer ${sysType}. It has ${offered.join(', ')}`);
  }
  return resolved;
}
