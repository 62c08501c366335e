import table from './regions.json' with { type: 'json' };

export interface PowerZone {
  region: string;
  vpcRegion: string;
  sysTypes: string[];
}

export const powerZones: ReadonlyMap<string, PowerZone> = new Map(Object.entries(table.powerZones));

/** The zones of each VPC region. */
export const vpcRegions: ReadonlyMap<string, string[]> = new Map(Object.entries(table.vpcRegions));
