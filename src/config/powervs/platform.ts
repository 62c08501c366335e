import * as z from 'zod';
import type { Checked } from '../check.js';
import { otherPlatforms, secondPlatform } from '../common.js';
import { apiKey } from '../credentials.js';
import { oneOf, present, refused, text, textWhere } from '../fields.js';
import type { Path, Problems } from '../problems.js';
import type { PowerVsPlatform } from '../types.js';
import { sizeSchema } from './pools.js';
import {
  type Region,
  regionNamed,
  regionNames,
  regionOfZone,
  regions,
  stemOfZone,
  vpcRegionNames,
  zoneNames,
} from './regions.js';

const serviceNames = [
  'CIS',
  'COS',
  'COSConfig',
  'DNSServices',
  'GlobalCatalog',
  'GlobalSearch',
  'GlobalTagging',
  'HyperProtect',
  'IAM',
  'KeyProtect',
  'Power',
  'ResourceController',
  'ResourceManager',
  'VPC',
];

const endpointUrl = textWhere((value) =>
  URL.canParse(value) && /^https:\/\/[^/@?#\s]+(\/v\d+)?\/?$/.test(value)
    ? undefined
    : 'is not a service URL. Write https://host, with no path but a version such as /v1',
);

const knownZone = oneOf(zoneNames);
/** IBM opens zones more often than this table changes. */
export const zoneName = textWhere((value) =>
  stemOfZone(value) ? undefined : knownZone.safeParse(value).error?.issues[0]?.message,
).describe(`Use one of ${zoneNames.join(', ')}`);

const retiredFor = (name: string) => refused(`is a retired name. Rename it to "${name}"`);
const mistakenFor = (name: string) => refused(`is not a known field. Did you mean "${name}"?`);

const powerVsSchema = z.object({
  zone: zoneName,
  region: text.optional(),
  powervsResourceGroup: text.describe('Name an existing resource group, such as Default'),
  userID: text.optional(),
  vpcRegion: oneOf(vpcRegionNames).optional(),
  vpcName: text.optional(),
  vpcSubnets: z.array(text).optional(),
  serviceInstanceGUID: z
    .guid({ error: 'is not a GUID. Give the GUID of the workspace, not its name or CRN' })
    .optional(),
  tgName: text.optional(),
  clusterOSImage: text.optional(),
  serviceEndpoints: z.array(z.object({ name: oneOf(serviceNames), url: endpointUrl })).optional(),
  defaultMachinePlatform: sizeSchema.optional(),

  apiKey,
  serviceInstanceID: retiredFor('serviceInstanceGUID'),
  serviceInstance: retiredFor('serviceInstanceGUID'),
  vpc: retiredFor('vpcName'),
  subnets: retiredFor('vpcSubnets'),
  pvsNetworkName: refused('is retired: the network is always created, from networking.machineNetwork. Remove it'),
  cloudConnectionName: refused('is retired. Remove it, or name an existing transit gateway in "tgName"'),
  resourceGroup: mistakenFor('powervsResourceGroup'),
  resourceGroupName: mistakenFor('powervsResourceGroup'),
  transitGateway: mistakenFor('tgName'),
  transitGatewayName: mistakenFor('tgName'),
});

export const platformSchema = otherPlatforms.extend({ powervs: powerVsSchema.optional(), vsphere: secondPlatform });

const at = (...path: Path): Path => ['platform', 'powervs', ...path];

/** Returns nothing only if it, or the schema, has reported why. */
export function resolvePlatform(
  given: Checked<z.output<typeof powerVsSchema>> | undefined,
  problems: Problems,
): PowerVsPlatform | undefined {
  if (!given) {
    if (!problems.touches(['platform']))
      problems.add(at(), 'is missing. Add it, with zone and powervsResourceGroup, or add platform.vsphere');
    return undefined;
  }
  const { zone, powervsResourceGroup: resourceGroup } = given;
  const region = zone ? (regionOfZone(zone) ?? regionOfNewZone(zone, given.region, problems)) : undefined;
  if (given.region && (region ? given.region !== region.name : !regionNames.includes(given.region))) {
    problems.add(
      at('region'),
      `${whatIsWrong(given.region)}. Use ${region ? `"${region.name}" for ${zone}` : `one of ${regionNames.join(', ')}`}`,
    );
  }
  if (given.vpcSubnets?.length && !given.vpcName && !problems.touches(at('vpcName'))) {
    problems.add(at('vpcSubnets'), 'needs vpcName. Name the VPC that holds these subnets');
  }
  const endpoints = given.serviceEndpoints ?? [];
  for (const [index, endpoint] of endpoints.entries()) {
    if (endpoint?.name && endpoints.findIndex((other) => other?.name === endpoint.name) < index) {
      problems.add(at('serviceEndpoints', index, 'name'), `${endpoint.name} is listed twice. Keep one`);
    }
  }
  if (!zone || !region || !resourceGroup) return undefined;

  const vpcHome = regions.find(({ vpcRegion }) => vpcRegion === given.vpcRegion) ?? region;
  if (vpcHome.vpcRegion !== region.vpcRegion) {
    problems.warn(
      at('vpcRegion'),
      `the cluster looks for its load balancers in ${region.vpcRegion}, and will not find them to replace a control plane machine`,
    );
  }
  return {
    zone,
    region: region.name,
    vpcRegion: vpcHome.vpcRegion,
    cosRegion: region.cosRegion,
    vpcZones: [...vpcHome.vpcZones],
    resourceGroup,
    userId: given.userID,
    vpcName: given.vpcName,
    vpcSubnets: [...new Set(present(given.vpcSubnets))],
    workspaceGuid: given.serviceInstanceGUID,
    transitGateway: given.tgName,
    serviceEndpoints: present(endpoints).flatMap(({ name, url }) => (name && url ? [{ name, url }] : [])),
    clusterOSImage: given.clusterOSImage,
  };
}

function regionOfNewZone(zone: string, given: string | undefined, problems: Problems): Region | undefined {
  const region = regionNamed(stemOfZone(zone)) ?? regionNamed(given);
  if (region) {
    const known = Object.keys(region.zones).join(', ');
    problems.warn(
      at('zone'),
      `${zone} is not among the known zones of ${region.name} (${known}). It is taken for a newer one`,
    );
  } else {
    problems.add(
      at('zone'),
      `${zone} is not a known zone. Use one of ${zoneNames.join(', ')}, or give a newer zone's region`,
    );
  }
  return region;
}

function whatIsWrong(region: string): string {
  if (regionNames.includes(region)) return `the zone is not in "${region}"`;
  if (vpcRegionNames.includes(region)) return `"${region}" is a VPC region, not a Power VS region`;
  return 'is not a Power VS region';
}
