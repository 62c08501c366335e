import { type Attributes, holders, text } from '../../engine/kinds.js';
import type { Look } from '../../engine/look.js';
import type { Group, Rule, Subnet, Vpc, VpcClient, VpcResource } from '../api/vpc.js';
import { admits, anywhere } from '../borrowed.js';
import { ownNames } from '../names.js';
import { type Account, emptyIfGone } from './account.js';
import { clustersIn, deleteNetwork } from './neighbours.js';
import type { Cluster } from './ownership.js';
import {
  type Candidate,
  condition,
  findings,
  flatMapAll,
  idParts,
  isAnothers,
  isOurs,
  type Judged,
  type Row,
  reliedOn,
  resource,
} from './row.js';

type InRegion<T> = T & { client: VpcClient };

export function describeCommon(kind: string, { id, name, crn, resource_group, created_at }: VpcResource) {
  return { kind, id, name, crn, groupId: resource_group.id, createdAt: created_at };
}

/** VPCs, subnets, security groups and rules. `balancers` are what can occupy them. */
export function vpcRows(
  cluster: Cluster,
  account: Account,
  balancers: (look: Look) => Promise<Judged<Candidate & { subnetIds: string[] }>[]>,
): Row[] {
  const { is, now, scope } = cluster;
  const { isIngressRule } = ownNames(scope.infraId);

  const asVpc = (vpc: InRegion<Vpc>) => ({
    ...describeCommon('ibm_is_vpc', vpc),
    ...condition(vpc.status),
    stage: 'network',
    named: is.vpc(vpc.name),
    borrowed: [vpc.id, vpc.name].includes(scope.borrowed?.vpcName ?? ''),
    after: ['ibm_is_subnet', 'ibm_is_security_group', 'ibm_is_security_group_rule', 'vpc connection'],
    defaultGroupId: vpc.default_security_group.id,
    delete: () => vpc.client.vpcs.delete(vpc.id),
  });
  const asSubnet = (subnet: InRegion<Subnet>) => ({
    ...describeCommon('ibm_is_subnet', subnet),
    ...condition(subnet.status),
    stage: 'network',
    named: is.subnet(subnet.name),
    after: ['ibm_is_lb'],
    vpcId: subnet.vpc.id,
    delete: () => subnet.client.subnets.delete(subnet.id),
  });
  const asGroup = (group: InRegion<Group>) => ({
    ...describeCommon('ibm_is_security_group', group),
    ...condition('available'),
    stage: 'security',
    named: is.group(group.name),
    distinctive: true,
    after: ['api balancer'],
    vpcId: group.vpc.id,
    group,
    delete: () => group.client.groups.delete(group.id),
  });
  const asRule = (client: VpcClient, groupId: string, rule: Rule) => ({
    kind: 'ibm_is_security_group_rule',
    id: `${groupId}.${rule.id}`,
    name: rule.name,
    ...condition('available'),
    stage: 'security',
    named: isIngressRule(rule.name),
    rule,
    delete: () => client.rules(groupId).delete(rule.id),
  });

  const vpcs = async (look: Look) => (await account.regional(look, 'vpcs')).map(asVpc);
  const subnets = async (look: Look) => (await account.regional(look, 'subnets')).map(asSubnet);
  const groups = async (look: Look) => (await account.regional(look, 'groups')).map(asGroup);
  const judged = async <T extends Candidate>(look: Look, list: (look: Look) => Promise<T[]>) =>
    cluster.judge(look, await list(look));

  async function neighbour(look: Look, vpcId: string): Promise<string | undefined> {
    const vpc = (await vpcs(look)).find((each) => each.id === vpcId);
    const [other] = vpc ? await clustersIn(cluster, account, look, vpc.crn) : [];
    return other && `cluster ${other}`;
  }
  const strangersOn = async (look: Look, subnetIds: string[]) =>
    (await balancers(look)).filter((each) => isAnothers(each) && each.subnetIds.some((id) => subnetIds.includes(id)));

  /** We add gateways only to a borrowed VPC, so any in one of ours are someone else's. */
  async function gatewaysIn(look: Look, vpcId: string) {
    const lists = [
      ['ibm_is_public_gateway', 'publicGateways'],
      ['ibm_is_virtual_endpoint_gateway', 'endpointGateways'],
    ] as const;
    return flatMapAll(lists, async ([kind, list]) =>
      (await account.regional(look, list)).filter(({ vpc }) => vpc.id === vpcId).map(({ name }) => ({ kind, name })),
    );
  }

  /** Adds to what is ours, and only to that, so that nothing is worked out per foreign resource. */
  const refine = async <T extends Judged>(all: T[], add: (ours: T) => Promise<T>) =>
    findings(await Promise.all(all.map((each) => (isOurs(each) ? add(each) : each))));

  async function findVpcs(look: Look) {
    return refine(await judged(look, vpcs), async (vpc) => {
      const inside = (await judged(look, subnets)).filter((each) => each.vpcId === vpc.id);
      const added = (await judged(look, groups)).filter(
        (each) => each.vpcId === vpc.id && each.id !== vpc.defaultGroupId,
      );
      const users = await strangersOn(
        look,
        inside.map((each) => each.id),
      );
      const heldBy = holders([
        ...users,
        ...[...inside, ...added].filter(isAnothers),
        ...(await gatewaysIn(look, vpc.id)),
      ]);
      return { ...vpc, heldBy, delete: () => deleteNetwork(account, look, vpc.crn, vpc.delete) };
    });
  }

  // A cluster puts each new balancer on all the subnets that its VPC had when it was installed.
  const findSubnets = async (look: Look) =>
    refine(await judged(look, subnets), async (subnet) => {
      const heldBy = holders(await strangersOn(look, [subnet.id]));
      const inOurVpc = (await judged(look, vpcs)).some((vpc) => vpc.id === subnet.vpcId && isOurs(vpc));
      return heldBy || !inOurVpc ? { ...subnet, heldBy } : reliedOn(subnet, await neighbour(look, subnet.vpcId), false);
    });

  const findGroups = async (look: Look) =>
    refine(await judged(look, groups), async (each) => {
      const others = (await balancers(look)).filter(isAnothers).map(({ id }) => id);
      const targets = each.group.targets
        .filter(({ id, resource_type = 'load_balancer' }) => resource_type !== 'load_balancer' || others.includes(id))
        .map(({ id, name, resource_type }) => ({ kind: resource_type ?? 'target', name: name ?? id }));
      return { ...each, heldBy: holders(targets) };
    });

  /** Only those on a default group: the others go with their own group. */
  async function findRules(look: Look) {
    const [allVpcs, allGroups] = await Promise.all([judged(look, vpcs), groups(look)]);
    return flatMapAll(allVpcs, async (vpc) => {
      const { group } = allGroups.find((each) => each.id === vpc.defaultGroupId) ?? {};
      const rules = await cluster.judge(look, group?.rules.map((rule) => asRule(group.client, group.id, rule)) ?? []);
      return refine(rules, async (each) => {
        const spare = rules.some(
          (other) =>
            !isOurs(other) && admits(other.rule, each.rule.port_min ?? 0, each.rule.remote?.cidr_block ?? anywhere),
        );
        return reliedOn(each, spare ? undefined : await neighbour(look, vpc.id), !isOurs(vpc));
      });
    });
  }

  const getter =
    <T>(get: (client: VpcClient, id: string) => Promise<T | undefined>, describe: (item: InRegion<T>) => Candidate) =>
    (state: Attributes) =>
      account.inSomeRegion(async (client) => {
        const item = await get(client, String(state.id));
        return item && resource(describe({ ...item, client }));
      });
  const matcher =
    (list: (look: Look) => Promise<(Candidate & { vpcId?: string })[]>) => async (planned: Attributes) => {
      const same = (await list(now)).filter(
        (each) => each.name === planned.name && each.vpcId === text(planned, 'vpc'),
      );
      return cluster.adopt(same, text(planned, 'resource_group'));
    };

  return [
    {
      type: 'ibm_is_vpc',
      landmarks: vpcs,
      get: getter((client, id) => client.vpcs.get(id), asVpc),
      match: matcher(vpcs),
      find: findVpcs,
    },
    {
      type: 'ibm_is_subnet',
      landmarks: subnets,
      get: getter((client, id) => client.subnets.get(id), asSubnet),
      match: matcher(subnets),
      find: findSubnets,
    },
    {
      type: 'ibm_is_security_group',
      landmarks: groups,
      get: getter((client, id) => client.groups.get(id), asGroup),
      match: matcher(groups),
      find: findGroups,
    },
    {
      type: 'ibm_is_security_group_rule',
      get(state) {
        const [groupId, id] = idParts(state, '.');
        return account.inSomeRegion(async (client) => {
          const rule = await client.rules(groupId).get(id);
          return rule && resource(asRule(client, groupId, rule));
        });
      },
      async match(planned) {
        const groupId = text(planned, 'group');
        if (!groupId) return undefined;
        return account.inSomeRegion(async (client) => {
          const all = await now.once(`rules ${client.url} ${groupId}`, () =>
            client.rules(groupId).list().catch(emptyIfGone),
          );
          const rule = all.find((each) => each.name === planned.name);
          return rule && resource(asRule(client, groupId, rule));
        });
      },
      find: findRules,
    },
  ];
}
