import type { Settings } from '../../../src/config/types.js';
import { vsphereSettingsOf } from '../../../src/config/vsphere/settings.js';
import type { VsphereConfig } from '../../../src/config/vsphere/types.js';
import { type Session, task } from '../declare.js';
import type { Values } from '../values.js';

/** Stacks have no data sources, so that a plan does not depend on what a name means at that moment. */
export const placement = task({
  name: 'placement',
  description: 'Look up the objects that the failure domains name, and their templates',
  always: true,
  inputs: [],
  outputs: ['placement'],
  run: async (_, session) => ({ placement: await placementOf(session) }),
});

export async function placementOf({ vcenter, config, settings }: Session): Promise<Values['placement']> {
  const { lookUpPlacement } = await import('../../../src/vsphere/placement.js');
  return lookUpPlacement(await vcenter(), domainsInUse(config, settings));
}

/** The failure domains that a pool names, each with its template. */
export function domainsInUse({ platform, controlPlane, compute }: VsphereConfig, settings: Settings) {
  const { template = '' } = vsphereSettingsOf(settings);
  return platform.failureDomains
    .filter(({ name }) => controlPlane.zones.includes(name) || compute.zones.includes(name))
    .map((domain) => ({ ...domain, template: domain.template ?? template }));
}
