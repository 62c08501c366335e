export interface Region {
  vpcRegion: string;
  vpcZones: string[];
  cosRegion: string;
  /** By Power VS zone. */
  sysTypes: Record<string, string[]>;
}

/** The table that is compiled into openshift-install. */
export const regions: Record<string, Region> = {
  dal: {
    vpcRegion: 'us-south',
    vpcZones: ['us-south-1', 'us-south-2', 'us-south-3'],
    cosRegion: 'us-south',
    sysTypes: {
      dal10: ['s922', 's1022', 'e980', 'e1080'],
      dal12: ['s922', 'e980'],
      dal14: ['s1022', 'e1080', 's1122'],
    },
  },
  'eu-de': {
    vpcRegion: 'eu-de',
    vpcZones: ['eu-de-1', 'eu-de-2', 'eu-de-3'],
    cosRegion: 'eu-de',
    sysTypes: { 'eu-de-1': ['s922', 's1022', 'e980'], 'eu-de-2': ['s922', 'e980'] },
  },
  lon: {
    vpcRegion: 'eu-gb',
    vpcZones: ['eu-gb-1', 'eu-gb-2', 'eu-gb-3'],
    cosRegion: 'eu-gb',
    sysTypes: { lon06: ['s922', 'e980'], lon04: ['s922', 'e980'] },
  },
  mad: {
    vpcRegion: 'eu-es',
    vpcZones: ['eu-es-1', 'eu-es-2'],
    cosRegion: 'eu-de',
    sysTypes: { mad02: ['s922', 's1022', 'e980'], mad04: ['s1022', 'e980', 'e1080'] },
  },
  osa: {
    vpcRegion: 'jp-osa',
    vpcZones: ['jp-osa-1', 'jp-osa-2', 'jp-osa-3'],
    cosRegion: 'jp-osa',
    sysTypes: { osa21: ['s922', 's1022', 'e980'] },
  },
  sao: {
    vpcRegion: 'br-sao',
    vpcZones: ['br-sao-1', 'br-sao-2', 'br-sao-3'],
    cosRegion: 'br-sao',
    sysTypes: { sao01: ['s922', 'e980'], sao04: ['s922', 'e980'] },
  },
  syd: {
    vpcRegion: 'au-syd',
    vpcZones: ['au-syd-1', 'au-syd-2', 'au-syd-3'],
    cosRegion: 'au-syd',
    sysTypes: { syd04: ['s922', 'e980'], syd05: ['s922', 'e980'] },
  },
  tor: {
    vpcRegion: 'ca-tor',
    vpcZones: ['ca-tor-1', 'ca-tor-2', 'ca-tor-3'],
    cosRegion: 'ca-tor',
    sysTypes: { tor01: ['s922', 'e980'] },
  },
  'us-east': {
    vpcRegion: 'us-east',
    vpcZones: ['us-east-1', 'us-east-2', 'us-east-3'],
    cosRegion: 'us-east',
    sysTypes: { 'us-east': ['s922', 'e980'] },
  },
  'us-south': {
    vpcRegion: 'us-south',
    vpcZones: ['us-south-1', 'us-south-2', 'us-south-3'],
    cosRegion: 'us-south',
    sysTypes: { 'us-south': ['s922', 'e980'] },
  },
  wdc: {
    vpcRegion: 'us-east',
    vpcZones: ['us-east-1', 'us-east-2', 'us-east-3'],
    cosRegion: 'us-east',
    sysTypes: { wdc06: ['s922', 'e980'], wdc07: ['s922', 's1022', 'e980', 'e1080'] },
  },
};
