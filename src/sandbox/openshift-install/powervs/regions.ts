import { powerZones, vpcRegions } from '../../account/regions.js';

export interface Region {
  vpcRegion: string;
  vpcZones: string[];
  cosRegion: string;
}

/** A Power VS region as OpenShift's own table has it, where Madrid has two zones and Frankfurt's storage. */
export function regionNamed(name: string): Region {
  const vpcRegion = [...powerZones.values()].find(({ region }) => region === name)?.vpcRegion;
  if (!vpcRegion) throw new Error(`platform.powervs.region: Unsupported value: "${name}"`);
  const vpcZones = vpcRegions.get(vpcRegion) ?? [];
  return name === 'mad'
    ? { vpcRegion, vpcZones: vpcZones.slice(0, 2), cosRegion: 'eu-de' }
    : { vpcRegion, vpcZones, cosRegion: vpcRegion };
}
