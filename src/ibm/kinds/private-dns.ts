import type { Look } from '../../engine/look.js';
import { type PermittedNetwork, type Resolver, sitsOn } from '../api/private-dns.js';
import { parseCrn } from '../crn.js';
import { ownNames } from '../names.js';
import type { VpcPlace } from '../private-vpc.js';
import { isAddedNetwork, isAddedResolver, resolverMarks } from '../private-zone.js';
import { type Account, emptyIfGone, emptyIfShut } from './account.js';
import { allClustersIn, clustersIn } from './neighbours.js';
import type { Cluster } from './ownership.js';
import { findings, flatMapAll, idParts, type Judged, type Row, reliedOn, resource } from './row.js';

async function unlessPublished(account: Account, look: Look, infraIds: string[]): Promise<string[]> {
  const groups = (await account.regional(look, 'groups')).map(({ name }) => name);
  return infraIds.filter((id) => !groups.includes(ownNames(id).publicApiGroup));
}

/** Another cluster in the VPC, unless it is known to be a published one. */
export async function privateNeighbour(
  cluster: Cluster,
  account: Account,
  look: Look,
  vpcCrn: string,
): Promise<string | undefined> {
  const [other] = await unlessPublished(account, look, await clustersIn(cluster, account, look, vpcCrn));
  return other && `cluster ${other}`;
}

/** What a private zone needs in order to answer the cluster. No stack makes these, so there is nothing to match. */
export function privateDnsRows(cluster: Cluster, account: Account): Row[] {
  const { privateDns } = cluster.cloud;
  const { infraId, dns, borrowed, dnsAdditions: additions = [] } = cluster.scope;
  // The machines' DHCP server hands out the resolver's address.
  const common = { stage: 'network', named: false, after: ['ibm_pi_instance', 'ibm_pi_dhcp'] };

  const asResolver = (instance: string, resolver: Resolver) => ({
    ...common,
    ...{ kind: 'ibm_dns_custom_resolver', id: `${resolver.id}:${instance}`, name: resolver.name },
    health: 'ready' as const,
    // Its description may be the only proof of the permitted network.
    after: [...common.after, 'ibm_dns_permitted_network'],
    delete: () => privateDns(instance).resolvers.delete(resolver),
  });
  const asNetwork = (instance: string, zoneId: string, { id, state }: PermittedNetwork, name = id) => ({
    ...common,
    ...{ kind: 'ibm_dns_permitted_network', id: `${instance}/${zoneId}/${id}`, name, status: state },
    health: state === 'ACTIVE' ? ('ready' as const) : ('deleting' as const),
    delete: () => privateDns(instance).networks(zoneId).delete(id),
  });

  function instances(look: Look): Promise<string[]> {
    return look.lasting(cluster.key('private DNS instances'), async () => {
      const named = dns && parseCrn(dns.instanceCrn);
      const known = [
        ...(named?.service === 'dns-svcs' ? [named.instance] : []),
        ...additions.map((each) => each.instance),
      ];
      if (named || known.length > 0) return [...new Set(known)];
      return (await account.instances(look, 'dns-svcs'))
        .filter(({ state }) => state === 'active')
        .map(({ guid }) => guid);
    });
  }
  const resolversOf = (look: Look, instance: string) =>
    look.once(`resolvers ${instance}`, () => privateDns(instance).resolvers.list().catch(emptyIfShut));

  async function placeWhere(look: Look, test: (place: VpcPlace) => boolean): Promise<VpcPlace | undefined> {
    const [vpcs, subnets] = await Promise.all([account.regional(look, 'vpcs'), account.regional(look, 'subnets')]);
    return vpcs.map((vpc) => ({ vpc, subnets: subnets.filter((subnet) => subnet.vpc.id === vpc.id) })).find(test);
  }
  const holds = (resolver: Resolver) => (place: VpcPlace) =>
    sitsOn(
      resolver,
      place.subnets.map(({ crn }) => crn),
    );

  /** If the scope names no VPC, the cluster's own resources show it, and they are about to be deleted. */
  async function isOurVpc(look: Look, { vpc }: VpcPlace): Promise<boolean> {
    if (borrowed?.vpcName) return [vpc.id, vpc.name].includes(borrowed.vpcName);
    return look.lasting(cluster.key(`is in ${vpc.id}`), async () =>
      (await unlessPublished(account, look, await allClustersIn(account, look, vpc.crn))).includes(infraId),
    );
  }

  async function judge(
    look: Look,
    item: Omit<Judged, 'verdict' | 'reason'>,
    place: VpcPlace | undefined,
    proof: string | false,
  ): Promise<Judged[]> {
    if (proof) {
      const neighbour = place && (await privateNeighbour(cluster, account, look, place.vpc.crn));
      return [reliedOn({ ...item, verdict: 'ours', reason: proof }, neighbour, true)];
    }
    if (!place || !(await isOurVpc(look, place))) return [];
    const reason = cluster.scope.dnsAdditions
      ? 'nothing shows that we added it'
      : 'only the install directory could show whether we added it. Delete it if nothing else needs it';
    return [{ ...item, verdict: 'kept', reason }];
  }
  const noted = 'we noted that it was missing, and then it was added';

  async function findResolvers(look: Look, instance: string): Promise<Judged[]> {
    return flatMapAll(await resolversOf(look, instance), async (resolver) => {
      const place = await placeWhere(look, holds(resolver));
      const marked = resolver.description?.split(' ')[0] === resolverMarks.resolver(infraId);
      const added = place !== undefined && isAddedResolver(resolver, instance, place, additions);
      return judge(
        look,
        asResolver(instance, resolver),
        place,
        (marked && 'its description names the cluster') || (added && noted),
      );
    });
  }

  async function findNetworks(look: Look, instance: string): Promise<Judged[]> {
    const client = privateDns(instance);
    const [zones, resolvers] = await Promise.all([
      look.lasting(`private zones ${instance}`, () => client.zones().catch(emptyIfShut)),
      resolversOf(look, instance),
    ]);
    const relevant = zones.filter(({ name }) => cluster.scope.domain?.endsWith(`.${name}`) ?? true);
    return flatMapAll(relevant, async ({ id: zoneId }) => {
      const networks = await look.once(`permitted ${zoneId}`, () => client.networks(zoneId).list().catch(emptyIfGone));
      const witness = resolvers.find(({ description }) => description === resolverMarks.network(infraId, zoneId));
      return flatMapAll(networks, async (network) => {
        const { vpc_crn: vpcCrn } = network.permitted_network;
        const place = await placeWhere(look, ({ vpc }) => vpc.crn === vpcCrn);
        const marked = witness !== undefined && place !== undefined && holds(witness)(place);
        const proof =
          (marked && `resolver ${witness.name} says that we added it`) ||
          (isAddedNetwork(zoneId, vpcCrn, additions) && noted);
        return judge(look, asNetwork(instance, zoneId, network, place?.vpc.name), place, proof);
      });
    });
  }

  const inEachInstance = (find: typeof findResolvers) => async (look: Look) =>
    findings(await flatMapAll(await instances(look), (instance) => find(look, instance)));

  return [
    {
      type: 'ibm_dns_custom_resolver',
      async get(state) {
        const [id, instance] = idParts(state, ':');
        const found = await privateDns(instance).resolvers.get(id);
        return resource(found && asResolver(instance, found));
      },
      match: async () => undefined,
      find: inEachInstance(findResolvers),
    },
    {
      type: 'ibm_dns_permitted_network',
      async get(state) {
        const [instance, zoneId, id] = idParts(state);
        const found = await privateDns(instance).networks(zoneId).get(id);
        return resource(found && asNetwork(instance, zoneId, found));
      },
      match: async () => undefined,
      find: inEachInstance(findNetworks),
    },
  ];
}
