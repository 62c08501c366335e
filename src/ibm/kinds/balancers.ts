import { type Attributes, type Resource, text } from '../../engine/kinds.js';
import type { Look } from '../../engine/look.js';
import type { Balancer, VpcClient } from '../api/vpc.js';
import { type Account, emptyIfGone } from './account.js';
import type { Cluster } from './ownership.js';
import { condition, findings, idParts, type Row, resource } from './row.js';
import { describeCommon } from './vpc.js';

interface Part {
  id: string;
  provisioning_status: string;
}

export function balancerRows(cluster: Cluster, account: Account) {
  const { is, now } = cluster;

  function describe(balancer: Balancer & { client: VpcClient }) {
    const { id, name, provisioning_status: status, client } = balancer;
    const place = is.ingressBalancer(name)
      ? { named: true, stage: 'cluster', after: ['control plane', 'ingress record'] }
      : { named: is.apiBalancer(name), stage: 'post-bootstrap', role: 'api balancer', after: ['api record'] };
    return {
      ...describeCommon('ibm_is_lb', balancer),
      ...condition(status),
      ...place,
      hostname: balancer.hostname?.toLowerCase(),
      subnetIds: balancer.subnets.map((subnet) => subnet.id),
      // Its pools, listeners and members go with it, in one update rather than one each.
      delete: () => client.balancers.delete(id),
    };
  }
  const listed = async (look: Look) => (await account.regional(look, 'balancers')).map(describe);
  const judged = (look: Look) =>
    look.once(cluster.key('balancers'), async () => cluster.judge(look, await listed(look)));

  /** A row for a part of a balancer. `parents` are the IDs that precede its own. */
  function part<T extends Part>(
    type: string,
    collection: (
      client: VpcClient,
      parents: string[],
    ) => { list(): Promise<T[]>; get(id: string): Promise<T | undefined> },
    nameOf: (item: T) => string,
    plan: (planned: Attributes) => { parents: (string | undefined)[]; name: string },
  ): Row {
    const asResource = (parents: string[], item: T | undefined): Resource | undefined =>
      item && {
        kind: type,
        id: [...parents, item.id].join('/'),
        name: nameOf(item),
        ...condition(item.provisioning_status),
      };
    return {
      type,
      get(state) {
        const parents = idParts(state).filter(Boolean);
        const id = parents.pop() ?? '';
        return account.inSomeRegion(async (client) => asResource(parents, await collection(client, parents).get(id)));
      },
      async match(planned) {
        const { parents, name } = plan(planned);
        if (!parents.every((id) => id !== undefined)) return undefined;
        return account.inSomeRegion(async (client) => {
          const list = () => collection(client, parents).list().catch(emptyIfGone);
          const all = await now.once(`${type} ${client.url} ${parents}`, list);
          return asResource(
            parents,
            all.find((item) => nameOf(item) === name),
          );
        });
      },
    };
  }

  const rows: Row[] = [
    {
      type: 'ibm_is_lb',
      landmarks: listed,
      get: (state) =>
        account.inSomeRegion(async (client) => {
          const found = await client.balancers.get(String(state.id));
          return found && resource(describe({ ...found, client }));
        }),
      match: async (planned) =>
        cluster.adopt(
          (await listed(now)).filter((each) => each.name === planned.name),
          text(planned, 'resource_group'),
        ),
      find: async (look) => findings(await judged(look)),
    },
    part(
      'ibm_is_lb_pool',
      (client, [balancer = '']) => client.pools(balancer),
      (pool) => pool.name,
      (planned) => ({ parents: [text(planned, 'lb')], name: String(planned.name) }),
    ),
    part(
      'ibm_is_lb_listener',
      (client, [balancer = '']) => client.listeners(balancer),
      (listener) => String(listener.port),
      (planned) => ({ parents: [text(planned, 'lb')], name: String(planned.port) }),
    ),
    part(
      'ibm_is_lb_pool_member',
      (client, [balancer = '', pool = '']) => client.members(balancer, pool),
      (member) => `${member.target.address}:${member.port}`,
      (planned) => ({
        // The provider takes a pool's ID with or without its balancer's.
        parents: [text(planned, 'lb'), text(planned, 'pool')?.split('/').at(-1)],
        name: `${planned.target_address}:${planned.port}`,
      }),
    ),
  ];
  return { rows, listed, judged };
}

export type Balancers = ReturnType<typeof balancerRows>;
