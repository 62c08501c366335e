import { includesAny, refusal, warning } from '../../preflight.js';
import type { Check } from './check.js';

const setting = 'platform.powervs.zone';

/** The API knows zones and system types that are newer than any table. */
export const checkZone: Check = async ({ cloud, config, facts, planned }) => {
  if (!includesAny(planned, 'workspace', 'bootstrap', 'cluster')) return [];
  const { zone } = config.platform;
  const datacenter = await cloud.zones.get(zone);
  if (!datacenter) return [refusal(setting, `Power VS has no zone ${zone}`)];

  const offered = datacenter.capabilitiesDetails?.supportedSystems?.general ?? [];
  const wanted = {
    controlPlane: facts?.masters.map(({ sysType }) => sysType) ?? [config.controlPlane.sysType],
    'compute[0]': config.compute.replicas ? [config.compute.sysType] : [],
  };
  const problems = Object.entries(wanted).flatMap(([pool, types]) =>
    [...new Set(types)]
      .filter((type) => type && offered.length && !offered.includes(type))
      .map((type) =>
        refusal(`${pool}.platform.powervs.sysType`, `${zone} has no ${type}. Use one of ${offered.join(', ')}`),
      ),
  );
  if (!datacenter.capabilities?.['power-edge-router'])
    problems.push(refusal(setting, `${zone} has no Power Edge Router. Choose a zone that has one`));
  if (datacenter.status !== 'active') problems.push(warning(setting, `${zone} has the status ${datacenter.status}`));
  return problems;
};
