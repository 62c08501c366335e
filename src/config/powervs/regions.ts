export interface Region {
  name: string;
  vpcRegion: string;
  vpcZones: string[];
  cosRegion: string;
  /** The system types of each zone. */
  zones: Record<string, string[]>;
}

/** The Power VS regions that openshift-install knows (its pkg/types/powervs/powervs_regions.go). */
export const regions: readonly Region[] = [
  {
    name: 'dal',
    vpcRegion: 'us-south',
    vpcZones: ['us-south-1', 'us-south-2', 'us-south-3'],
    cosRegion: 'us-south',
    zones: { dal10: ['s922', 's1022', 'e980', 'e1080'], dal12: ['s922', 'e980'], dal14: ['s1022', 'e1080', 's1122'] },
  },
  {
    name: 'eu-de',
    vpcRegion: 'eu-de',
    vpcZones: ['eu-de-1', 'eu-de-2', 'eu-de-3'],
    cosRegion: 'eu-de',
    zones: { 'eu-de-1': ['s922', 's1022', 'e980'], 'eu-de-2': ['s922', 'e980'] },
  },
  {
    name: 'lon',
    vpcRegion: 'eu-gb',
    vpcZones: ['eu-gb-1', 'eu-gb-2', 'eu-gb-3'],
    cosRegion: 'eu-gb',
    zones: { lon06: ['s922', 'e980'], lon04: ['s922', 'e980'] },
  },
  {
    name: 'mad',
    vpcRegion: 'eu-es',
    vpcZones: ['eu-es-1', 'eu-es-2'],
    cosRegion: 'eu-de',
    zones: { mad02: ['s922', 's1022', 'e980'], mad04: ['s1022', 'e980', 'e1080'] },
  },
  {
    name: 'osa',
    vpcRegion: 'jp-osa',
    vpcZones: ['jp-osa-1', 'jp-osa-2', 'jp-osa-3'],
    cosRegion: 'jp-osa',
    zones: { osa21: ['s922', 's1022', 'e980'] },
  },
  {
    name: 'sao',
    vpcRegion: 'br-sao',
    vpcZones: ['br-sao-1', 'br-sao-2', 'br-sao-3'],
    cosRegion: 'br-sao',
    zones: { sao01: ['s922', 'e980'], sao04: ['s922', 'e980'] },
  },
  {
    name: 'syd',
    vpcRegion: 'au-syd',
    vpcZones: ['au-syd-1', 'au-syd-2', 'au-syd-3'],
    cosRegion: 'au-syd',
    zones: { syd04: ['s922', 'e980'], syd05: ['s922', 'e980'] },
  },
  {
    name: 'tor',
    vpcRegion: 'ca-tor',
    vpcZones: ['ca-tor-1', 'ca-tor-2', 'ca-tor-3'],
    cosRegion: 'ca-tor',
    zones: { tor01: ['s922', 'e980'] },
  },
  {
    name: 'us-east',
    vpcRegion: 'us-east',
    vpcZones: ['us-east-1', 'us-east-2', 'us-east-3'],
    cosRegion: 'us-east',
    zones: { 'us-east': ['s922', 'e980'] },
  },
  {
    name: 'us-south',
    vpcRegion: 'us-south',
    vpcZones: ['us-south-1', 'us-south-2', 'us-south-3'],
    cosRegion: 'us-south',
    zones: { 'us-south': ['s922', 'e980'] },
  },
  {
    name: 'wdc',
    vpcRegion: 'us-east',
    vpcZones: ['us-east-1', 'us-east-2', 'us-east-3'],
    cosRegion: 'us-east',
    zones: { wdc06: ['s922', 'e980'], wdc07: ['s922', 's1022', 'e980', 'e1080'] },
  },
];

export const regionNames = regions.map((region) => region.name);
export const zoneNames = regions.flatMap((region) => Object.keys(region.zones));
export const vpcRegionNames = [...new Set(regions.map((region) => region.vpcRegion))];
export const sysTypeNames = [...new Set(regions.flatMap((region) => Object.values(region.zones).flat()))];

export function regionOfZone(zone: string): Region | undefined {
  return regions.find((region) => Object.hasOwn(region.zones, zone));
}

export const regionNamed = (name: string | undefined): Region | undefined =>
  regions.find((region) => region.name === name);

/** A zone is named after its city or region, with a number: dal14, eu-de-2. Gives the part before the number. */
export const stemOfZone = (zone: string): string | undefined =>
  /^([a-z]{3})\d\d$|^([a-z]{2}-[a-z]+)-\d$/.exec(zone)?.slice(1).find(Boolean);
