import * as z from 'zod';
import { ownerTag } from '../engine/tags.js';
import { ExitCode, InstallerError } from '../errors.js';
import { minutes, NotYet, type Pace, seconds, waitUntil } from '../wait.js';
import { type Resolver, sitsOn } from './api/private-dns.js';
import type { IbmCloud } from './cloud.js';
import { onePerZone, type VpcPlace } from './private-vpc.js';

/** What a private zone lacked for a VPC before we began. It takes no tags or name of ours, so this is the proof. */
export const dnsAddition = z.object({
  what: z.enum(['resolver', 'permitted network']),
  /** The GUID of the DNS Services instance. */
  instance: z.string(),
  zoneId: z.string(),
  vpcCrn: z.string(),
});
export type DnsAddition = z.infer<typeof dnsAddition>;
export type PrivateZone = Pick<DnsAddition, 'instance' | 'zoneId'>;

const mostLocations = 3;

/** As openshift-install names it, after the VPC as the config gives it. */
export const resolverName = (vpc: string): string => `${vpc}-custom-resolver`;

/** The proof is repeated in the description of a resolver that we add, for when the install directory is lost. */
export const resolverMarks = {
  resolver: ownerTag,
  network: (infraId: string, zoneId: string): string => `${ownerTag(infraId)} permitted ${zoneId}`,
};

export const isAddedResolver = (
  resolver: Resolver,
  instance: string,
  { vpc, subnets }: VpcPlace,
  additions: readonly DnsAddition[],
): boolean =>
  additions.some((each) => each.what === 'resolver' && each.instance === instance && each.vpcCrn === vpc.crn) &&
  [vpc.name, vpc.id].map(resolverName).includes(resolver.name) &&
  sitsOn(
    resolver,
    subnets.map(({ crn }) => crn),
  );

export const isAddedNetwork = (zoneId: string, vpcCrn: string, additions: readonly DnsAddition[]): boolean =>
  additions.some((each) => each.what === 'permitted network' && each.zoneId === zoneId && each.vpcCrn === vpcCrn);

export async function privateZonesNamed(cloud: IbmCloud, domain: string): Promise<PrivateZone[]> {
  const instances = (await cloud.resources.instances('dns-svcs')).filter(({ state }) => state === 'active');
  const zones = instances.map(async ({ guid: instance }) =>
    (await cloud.privateDns(instance).zones())
      .filter(({ name }) => name === domain)
      .map(({ id }) => ({ instance, zoneId: id })),
  );
  return (await Promise.all(zones)).flat();
}

async function resolverIn(
  cloud: IbmCloud,
  { instance }: PrivateZone,
  { subnets }: VpcPlace,
): Promise<Resolver | undefined> {
  const crns = subnets.map(({ crn }) => crn);
  return (await cloud.privateDns(instance).resolvers.list()).find((resolver) => sitsOn(resolver, crns));
}

export async function missingFrom(cloud: IbmCloud, zone: PrivateZone, place: VpcPlace): Promise<DnsAddition[]> {
  const vpcCrn = place.vpc.crn;
  const [resolver, network] = await Promise.all([
    resolverIn(cloud, zone, place),
    cloud.privateDns(zone.instance).networks(zone.zoneId).of(vpcCrn),
  ]);
  return [
    ...(resolver ? [] : [{ what: 'resolver' as const, ...zone, vpcCrn }]),
    ...(network?.state === 'ACTIVE' ? [] : [{ what: 'permitted network' as const, ...zone, vpcCrn }]),
  ];
}

interface Wanted {
  infraId: string;
  zone: PrivateZone;
  place: VpcPlace;
  additions: DnsAddition[];
}

/** Has the zone answer the VPC, and gives the address of a resolver there that machines outside the VPC can ask. */
export async function serveZone(cloud: IbmCloud, wanted: Wanted, pace: Pace): Promise<string> {
  const { zone, place } = wanted;
  const { resolvers, networks } = cloud.privateDns(zone.instance);
  const waiting = { everyMs: seconds(5), limitMs: minutes(30), exitCode: ExitCode.infrastructure };

  await waitUntil(pace, waiting, async () => {
    const { of, permit } = networks(zone.zoneId);
    const { state } = (await of(place.vpc.crn)) ?? (await permit(place.vpc.crn));
    return state === 'ACTIVE' || new NotYet(`the zone to permit VPC ${place.vpc.name}, which is ${state}`);
  });

  const locations = onePerZone(place.subnets)
    .slice(0, mostLocations)
    .map(({ crn }) => crn);
  const resolver =
    (await resolverIn(cloud, zone, place)) ?? (await resolvers.create(resolverName(place.vpc.name), locations));
  await putInService(cloud, resolver, wanted);
  return waitUntil(pace, waiting, async () => {
    const serving = (await resolvers.get(resolver.id))?.locations.find((each) => each.enabled && each.dns_server_ip);
    return serving?.dns_server_ip ?? new NotYet(`an enabled location of resolver ${resolver.name}`);
  });
}

async function putInService(
  cloud: IbmCloud,
  resolver: Resolver,
  { infraId, zone, place, additions }: Wanted,
): Promise<void> {
  const { update } = cloud.privateDns(zone.instance).resolvers;
  const isOurs = isAddedResolver(resolver, zone.instance, place, additions);
  if (isOurs && !resolver.description) {
    const permitted = isAddedNetwork(zone.zoneId, place.vpc.crn, additions);
    const description = permitted ? resolverMarks.network(infraId, zone.zoneId) : resolverMarks.resolver(infraId);
    await update(resolver.id, { description });
  }
  if (resolver.enabled) return;
  // Enabling a resolver changes the DNS servers of everything in its VPC.
  if (isOurs) return void (await update(resolver.id, { enabled: true }));
  throw new InstallerError(
    ExitCode.infrastructure,
    `the custom resolver ${resolver.name} of VPC ${place.vpc.name} is disabled.`,
    {
      next: 'Have its owner enable it, then run the same command again.',
    },
  );
}
