import * as z from 'zod';
import type { Account } from '../../account/account.js';
import type { Balancer, Member, Pool } from '../../account/model.js';
import { type Change, remove, type Tables } from '../../account/operations.js';
import { type App, body, type Call, checked, found, json, refuse, withinQuota } from '../http.js';
import { activate, balancerOf, changeBalancer, idleBalancer, newPart } from './busy.js';
import { hrefOf } from './common.js';
import { port } from './rules.js';

export const memberSchema = z.strictObject({
  port,
  target: z.strictObject({ address: z.ipv4() }),
  weight: z.int().min(0).max(100).default(50),
});
type AskedMember = z.output<typeof memberSchema>;

export function poolOf(c: Call, id = c.req.param('pool') ?? ''): Pool {
  return found(c.var.account.tables.pools.find({ id, balancerId: balancerOf(c).id }), `Pool ${id}`, 'pool_not_found');
}

/** Members that fit beside the pool's others. They are not stored yet. */
export function checkedMembers(
  balancer: Balancer,
  pool: Pool,
  asked: readonly AskedMember[],
  others: readonly Member[] = [],
): Member[] {
  const added: Member[] = [];
  for (const {
    port,
    weight,
    target: { address },
  } of asked) {
    const siblings = [...others, ...added];
    withinQuota(siblings.length, 50, 'members per pool');
    if (siblings.some((other) => other.address === address && other.port === port)) {
      refuse(409, 'member_duplicate', `Pool ${pool.name} already has the member ${address}:${port}`);
    }
    added.push({ ...newPart(balancer), poolId: pool.id, address, port, weight, health: 'unknown' });
  }
  return added;
}

export function retireMembers({ members }: Tables, leaving: readonly Member[]): Change[] {
  for (const { id } of leaving) members.update(id, { status: 'delete_pending' });
  return leaving.map(({ id }) => remove('members', id));
}

export const memberReference = ({ region }: Balancer, { id, balancerId, poolId }: Member) => ({
  id,
  href: hrefOf(region, `load_balancers/${balancerId}/pools/${poolId}/members/${id}`),
});

const view = (c: Call, member: Member) => ({
  ...memberReference(balancerOf(c), member),
  created_at: member.createdAt,
  port: member.port,
  target: { address: member.address },
  weight: member.weight,
  health: member.health,
  provisioning_status: member.status,
});

export function memberRoutes(app: App, { tables }: Account): void {
  const { members } = tables;
  const path = '/load_balancers/:id/pools/:pool/members';
  const membersOf = (c: Call) => members.where({ poolId: poolOf(c).id });
  const memberOf = (c: Call, id: string) =>
    found(members.find({ id, poolId: poolOf(c).id }), `Member ${id}`, 'member_not_found');

  function add(c: Call, asked: AskedMember[], mode: 'beside' | 'instead') {
    const balancer = idleBalancer(c);
    const old = membersOf(c);
    const added = checkedMembers(balancer, poolOf(c), asked, mode === 'beside' ? old : []).map((member) =>
      members.put(member),
    );
    const leaving = retireMembers(tables, mode === 'beside' ? [] : old);
    changeBalancer(c, balancer, 'lb_pool_member.create', ...activate('members', added), ...leaving);
    return added.map((member) => view(c, member));
  }

  app.post(path, async (c) => c.json(add(c, [await body(c, memberSchema.shape)], 'beside')[0], 201));
  app.put(path, async (c) =>
    c.json({ members: add(c, (await body(c, { members: z.array(memberSchema) })).members, 'instead') }, 202),
  );
  app.get(path, (c) => c.json({ members: membersOf(c).map((member) => view(c, member)) }));
  app.get(`${path}/:member`, (c) => c.json(view(c, memberOf(c, c.req.param('member')))));
  app.patch(`${path}/:member`, async (c) => {
    const patch = checked(z.looseObject({}), await json(c));
    const { id, createdAt, port, address, weight } = memberOf(c, c.req.param('member'));
    const balancer = idleBalancer(c);
    const asked = checked(memberSchema, { port, target: { address }, weight, ...patch });
    const others = membersOf(c).filter((other) => other.id !== id);
    const [changed] = checkedMembers(balancer, poolOf(c), [asked], others);
    members.update(id, { ...changed, id, createdAt, status: 'update_pending' });
    changeBalancer(c, balancer, 'lb_pool_member.create', ...activate('members', [{ id }]));
    return c.json(view(c, memberOf(c, id)));
  });
  app.delete(`${path}/:member`, (c) => {
    const member = memberOf(c, c.req.param('member'));
    changeBalancer(c, idleBalancer(c), 'lb_pool_member.delete', ...retireMembers(tables, [member]));
    return c.body(null, 204);
  });
}
