import { holders, text } from '../../engine/kinds.js';
import type { Look } from '../../engine/look.js';
import { inTheWay } from '../../engine/ownership.js';
import type { Gateway, GatewayConnection } from '../api/transit.js';
import { carriesTraffic } from '../borrowed.js';
import type { Account } from './account.js';
import { clustersIn } from './neighbours.js';
import type { Cluster } from './ownership.js';
import {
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

export function transitRows(cluster: Cluster, account: Account): Row[] {
  const { is, now, scope } = cluster;
  const { transit } = cluster.cloud;

  const asGateway = ({ id, name, crn, status, resource_group, created_at }: Gateway) => ({
    kind: 'ibm_tg_gateway',
    id,
    name,
    ...condition(status),
    crn,
    groupId: resource_group?.id,
    createdAt: created_at,
    stage: 'network',
    named: is.gateway(name),
    borrowed: [id, name].includes(scope.borrowed?.transitGateway ?? ''),
    after: ['ibm_tg_connection'],
    delete: () => transit.gateways.delete(id),
  });
  const asConnection = (gatewayId: string, connection: GatewayConnection) => ({
    kind: 'ibm_tg_connection',
    id: `${gatewayId}/${connection.id}`,
    name: connection.name,
    ...condition(connection.status),
    stage: 'network',
    role: connection.network_type === 'vpc' ? 'vpc connection' : 'workspace connection',
    named: is.connection(connection.name),
    connection,
    delete: () => transit.connections(gatewayId).delete(connection.id),
  });
  type Connection = Judged<ReturnType<typeof asConnection>>;

  const gateways = async (look: Look) => (await account.gateways(look)).map(asGateway);
  const connections = async (look: Look, id: string) =>
    (await account.connections(look, id)).map((each) => asConnection(id, each));

  /** The gateways that may have connections of ours. Without any hint, each is asked once. */
  async function hosts(look: Look): Promise<Judged[]> {
    const all = await cluster.judge(look, await gateways(look));
    const evident = all.filter((each) => each.borrowed || each.external || isOurs(each));
    const ids = await look.lasting(cluster.key('gateways'), async () =>
      evident.length > 0
        ? evident.map(({ id }) => id)
        : flatMapAll(all, async ({ id }) => {
            const mine = (await connections(look, id)).some((each) => each.named || cluster.inState(each.id));
            return mine ? [id] : [];
          }),
    );
    return all.filter((each) => evident.includes(each) || ids.includes(each.id));
  }

  /** Another cluster needs a connection if it lives in that network and the gateway leads on to its other half. */
  async function dependant(look: Look, ours: Connection, siblings: Connection[]): Promise<string | undefined> {
    const tenants = ({ connection }: Connection) =>
      connection.network_id ? clustersIn(cluster, account, look, connection.network_id) : Promise.resolve([]);
    const across = siblings.filter((each) => each.role !== ours.role && carriesTraffic(each.connection));
    const here = across.length > 0 ? await tenants(ours) : [];
    if (here.length === 0) return undefined;
    const there = await flatMapAll(across, tenants);
    // One that is still being built may show on one side only, but it has made its own connection by then.
    const other = here.find((id) => there.includes(id) || across.some((each) => each.name.includes(id)));
    return other && `cluster ${other}`;
  }

  async function findConnections(look: Look, gateway: Judged): Promise<Judged[]> {
    const all = await cluster.judge(look, await connections(look, gateway.id));
    return Promise.all(
      all.map(async (each) =>
        isOurs(each) && carriesTraffic(each.connection)
          ? reliedOn(each, await dependant(look, each, all), !isOurs(gateway))
          : each,
      ),
    );
  }

  return [
    {
      type: 'ibm_tg_gateway',
      landmarks: gateways,
      get: async (state) => transit.gateways.get(String(state.id)).then((found) => resource(found && asGateway(found))),
      match: async (planned) =>
        cluster.adopt(
          (await gateways(now)).filter((each) => each.name === planned.name),
          text(planned, 'resource_group'),
        ),
      async find(look) {
        const all = await cluster.judge(look, await gateways(look));
        const holder = async (id: string) =>
          holders((await cluster.judge(look, await connections(look, id))).filter(isAnothers));
        return findings(
          await Promise.all(
            all.map(async (each) => (isOurs(each) ? { ...each, heldBy: await holder(each.id) } : each)),
          ),
        );
      },
    },
    {
      type: 'ibm_tg_connection',
      async get(state) {
        const [gatewayId, id] = idParts(state);
        const found = await transit.connections(gatewayId).get(id);
        return resource(found && asConnection(gatewayId, found));
      },
      async match(planned) {
        const [gatewayId, network] = [text(planned, 'gateway'), text(planned, 'network_id')];
        const all = gatewayId ? await connections(now, gatewayId) : [];
        const other = all.find(
          (each) => network && each.connection.network_id === network && each.name !== planned.name,
        );
        if (other) throw inTheWay(other, `it connects the network that ${planned.name} is for`);
        return resource(all.find((each) => each.name === planned.name));
      },
      find: async (look) => findings(await flatMapAll(await hosts(look), (each) => findConnections(look, each))),
    },
  ];
}
