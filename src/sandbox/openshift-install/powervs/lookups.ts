import { setTimeout as sleep } from 'node:timers/promises';
import { powerZones } from '../../account/regions.js';
import type { Inputs as CommonInputs } from '../assets.js';
import type { Config } from './config.js';
import type { Rest } from './rest.js';

export interface Named {
  id: string;
  name: string;
  crn: string;
}

/** What the assets need from the account. */
export interface Lookups {
  accountId: string;
  zone: { id: string; instanceCrn: string; instanceGuid: string };
  /** The VPC that the config names. */
  vpc?: Named & { subnets: Named[] };
  defaultSysType: string;
}

export type Inputs = CommonInputs<Config> & { lookups: Lookups };

const cisCatalogId = '75874a60-cb12-11e7-948e-37ac098eb1b9';
const dnsCatalogId = 'b4ed8a30-936f-11e9-b289-1d079699cbe5';

export async function lookUp(rest: Rest, config: Config): Promise<Lookups> {
  const [zone, vpc, sysTypes] = await Promise.all([
    findZone(rest, config),
    findVpc(rest, config.platform.powervs.vpcName),
    findSysTypes(rest, config),
  ]);
  const defaultSysType = sysTypes.includes('s922') ? 's922' : (sysTypes[0] ?? 's922');
  return { accountId: rest.accountId, zone, vpc, defaultSysType };
}

async function findZone(rest: Rest, { publish, baseDomain }: Config): Promise<Lookups['zone']> {
  const instances = await rest.list<{ crn: string; guid: string }>(
    'RESOURCE_CONTROLLER_API',
    '/v2/resource_instances',
    'resources',
    { resource_id: publish === 'External' ? cisCatalogId : dnsCatalogId },
  );
  for (const { crn, guid } of instances) {
    const zones = publish === 'External' ? await publicZones(rest, crn) : await privateZones(rest, guid);
    const zone = zones.find(({ name }) => name === baseDomain);
    if (zone) return { id: zone.id, instanceCrn: crn, instanceGuid: guid };
  }
  throw new Error(`failed to generate asset "DNS Config": DNS zone "${baseDomain}" not found`);
}

async function publicZones(rest: Rest, crn: string): Promise<Named[]> {
  const path = `/v1/${encodeURIComponent(crn)}/zones`;
  const { result } = await rest.call<{ result: (Named & { status: string })[] }>('CIS_API', path);
  return result.filter(({ status }) => status === 'active');
}

async function privateZones(rest: Rest, guid: string): Promise<Named[]> {
  const zones = await rest.list<Named & { state: string }>(
    'PRIVATE_DNS_API',
    `/instances/${guid}/dnszones`,
    'dnszones',
  );
  return zones.filter(({ state }) => ['ACTIVE', 'PENDING_NETWORK_ADD'].includes(state.toUpperCase()));
}

async function findVpc(rest: Rest, nameOrId: string | undefined): Promise<Lookups['vpc']> {
  if (!nameOrId) return undefined;
  const vpcs = await rest.list<Named>('IS_NG_API', '/vpcs', 'vpcs');
  const vpc = vpcs.find(({ id, name }) => id === nameOrId || name === nameOrId);
  if (!vpc) throw new Error(`failed to generate asset "Cloud Provider Config": failed to find VPC "${nameOrId}"`);
  return { ...vpc, subnets: await rest.list<Named>('IS_NG_API', '/subnets', 'subnets', { 'vpc.id': vpc.id }) };
}

async function findSysTypes(rest: Rest, config: Config): Promise<string[]> {
  const { zone } = config.platform.powervs;
  type Datacenter = { capabilitiesDetails: { supportedSystems: { general: string[] } } };
  return rest
    .call<Datacenter>('PI_API', `/v1/datacenters/${zone}`)
    .then((datacenter) => datacenter.capabilitiesDetails.supportedSystems.general)
    .catch(() => powerZones.get(zone)?.sysTypes ?? []);
}

/** For an Internal cluster `create manifests` changes the cloud: it permits the VPC and gives it a resolver. */
export async function preparePrivateDns(rest: Rest, { zone, vpc }: Lookups): Promise<void> {
  if (!vpc) throw new Error('failed to generate asset "Cluster API Manifests": an Internal cluster needs vpcName');
  const instance = `/instances/${zone.instanceGuid}`;
  const networks = `${instance}/dnszones/${zone.id}/permitted_networks`;
  type Permitted = { permitted_network: { vpc_crn: string } };
  const permitted = await rest.list<Permitted>('PRIVATE_DNS_API', networks, 'permitted_networks');
  if (!permitted.some((network) => network.permitted_network.vpc_crn === vpc.crn)) {
    await rest.call('PRIVATE_DNS_API', networks, { body: { type: 'vpc', permitted_network: { vpc_crn: vpc.crn } } });
  }

  const path = `${instance}/custom_resolvers`;
  const resolvers = await rest.list<{ locations: { subnet_crn: string }[] }>(
    'PRIVATE_DNS_API',
    path,
    'custom_resolvers',
  );
  const served = resolvers.flatMap(({ locations }) => locations.map((location) => location.subnet_crn));
  if (vpc.subnets.some(({ crn }) => served.includes(crn))) return;
  const locations = vpc.subnets.map(({ crn }) => ({ subnet_crn: crn, enabled: true }));
  const { id } = await rest.call<Named>('PRIVATE_DNS_API', path, {
    body: { name: `${vpc.name}-custom-resolver`, locations },
  });
  while ((await rest.call<{ health: string }>('PRIVATE_DNS_API', `${path}/${id}`)).health !== 'HEALTHY')
    await sleep(50);
  await rest.call('PRIVATE_DNS_API', `${path}/${id}`, { method: 'PATCH', body: { enabled: true } });
}
