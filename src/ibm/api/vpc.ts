import * as z from 'zod';
import { listOf, path, Rest } from './rest.js';
import type { Session } from './session.js';

const text = z.string();
const ref = z.object({ id: text });
const named = z.object({ id: text, name: text });
const common = named.extend({ crn: text, resource_group: ref, created_at: text.optional() });

const vpc = common.extend({ status: text, default_security_group: ref });
const subnet = common.extend({ status: text, zone: z.object({ name: text }), vpc: ref });
const rule = z.object({
  id: text,
  name: text.default(''),
  direction: text,
  protocol: text,
  port_min: z.number().nullish(),
  port_max: z.number().nullish(),
  remote: z.object({ cidr_block: text.optional() }).optional(),
  local: z.object({ cidr_block: text.optional() }).optional(),
});
const group = common.extend({
  vpc: ref,
  rules: listOf(rule),
  targets: listOf(z.object({ id: text, name: text.optional(), resource_type: text.optional() })),
});
const balancer = common.extend({
  provisioning_status: text,
  hostname: text.optional(),
  subnets: listOf(ref),
  security_groups: listOf(ref),
});
const endpointGateway = common.extend({
  lifecycle_state: text,
  vpc: ref.extend({ crn: text }),
  target: z.object({ crn: text.optional() }),
  service_endpoints: listOf(text),
});
const pool = named.extend({ provisioning_status: text });
const listener = ref.extend({ port: z.number(), provisioning_status: text, default_pool: named.optional() });
const member = ref.extend({
  port: z.number(),
  provisioning_status: text,
  health: text.optional(),
  target: z.object({ address: text.optional() }),
});

export type VpcResource = z.infer<typeof common>;
export type Vpc = z.infer<typeof vpc>;
export type Subnet = z.infer<typeof subnet>;
export type Rule = z.infer<typeof rule>;
export type Group = z.infer<typeof group>;
export type Balancer = z.infer<typeof balancer>;
export type EndpointGateway = z.infer<typeof endpointGateway>;
export type Member = z.infer<typeof member>;
export type VpcClient = ReturnType<typeof vpcClient>;

export function vpcClient(session: Session, url: string) {
  const rest = new Rest(session, 'VPC', url, async () => ({ query: { version: '2026-03-24', generation: 2 } }));

  function collection<T>(parent: string, key: string, item: z.ZodType<T>) {
    const at = `${parent}/${key}`;
    // Only top-level lists are paged.
    const list = () => rest.list(at, key, item, parent ? {} : { limit: 100 });
    return {
      list,
      /** `isIt` knows the resource again after a lost reply. */
      create: (body: object, isIt: (found: T) => boolean) =>
        rest.send('POST', at, item, { body }, { recover: async () => (await list()).find(isIt) }),
      get: (id: string) => rest.find(at + path`/${id}`, item),
      delete: (id: string) => rest.delete(at + path`/${id}`),
    };
  }
  const poolPath = (balancerId: string, poolId: string) => path`/load_balancers/${balancerId}/pools/${poolId}`;

  return {
    url,
    vpcs: collection('', 'vpcs', vpc),
    subnets: collection('', 'subnets', subnet),
    groups: collection('', 'security_groups', group),
    balancers: collection('', 'load_balancers', balancer),
    prefixes: (vpcId: string) => collection(path`/vpcs/${vpcId}`, 'address_prefixes', named.extend({ cidr: text })),
    endpointGateways: collection('', 'endpoint_gateways', endpointGateway),
    publicGateways: collection('', 'public_gateways', named.extend({ vpc: ref })),
    rules: (groupId: string) => collection(path`/security_groups/${groupId}`, 'rules', rule),
    pools: (balancerId: string) => collection(path`/load_balancers/${balancerId}`, 'pools', pool),
    listeners: (balancerId: string) => collection(path`/load_balancers/${balancerId}`, 'listeners', listener),
    members: (balancerId: string, poolId: string) => collection(poolPath(balancerId, poolId), 'members', member),

    /** `active` when it takes a change. */
    balancerStatus: async (id: string) => (await rest.get(path`/load_balancers/${id}`, balancer)).provisioning_status,
    /** Sets all members in one update, which gives them new IDs. Waits out other updates for about half an hour. */
    async replaceMembers(balancerId: string, poolId: string, members: { address: string; port: number }[]) {
      const body = { members: members.map(({ address, port }) => ({ port, target: { address } })) };
      const reply = z.object({ members: z.array(member) });
      const patience = { statuses: [409], attempts: 120 };
      return (await rest.send('PUT', `${poolPath(balancerId, poolId)}/members`, reply, { body }, { patience })).members;
    },
  };
}
