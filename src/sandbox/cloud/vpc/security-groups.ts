import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { regional } from '../../account/builders.js';
import type { Rule, SecurityGroup } from '../../account/model.js';
import { type Change, remove, type Tables, update } from '../../account/operations.js';
import {
  type App,
  body,
  type Call,
  checked,
  found,
  json,
  query,
  reference,
  refuse,
  takes,
  text,
  withinQuota,
} from '../http.js';
import { startAndLimit } from '../paging.js';
import { changeBalancer, requireIdle } from './busy.js';
import {
  groupFor,
  list,
  lookUp,
  nameOrRandom,
  referenceTo,
  rename,
  requireAvailable,
  requireFreeName,
  requireUnused,
  resourceGroupField,
  resourceOf,
  resourceView,
} from './common.js';
import { checkedRule, ruleSchema, ruleView } from './rules.js';

export const mostGroupsPerTarget = 5;

export const groupRemoval = ({ rules }: Tables, groupId: string): Change[] => [
  remove('securityGroups', groupId),
  ...rules.where({ groupId }).map(({ id }) => remove('rules', id)),
];

export function securityGroupRoutes(app: App, { tables, operations }: Account): void {
  const { securityGroups, rules, balancers, vpcs } = tables;
  const groupOf = (c: Call) => resourceOf(c, securityGroups, 'security_group');
  const ruleOf = (c: Call, id: string) => found(rules.find({ id, groupId: groupOf(c).id }), `Rule ${id}`);
  const rulesView = (group: SecurityGroup) =>
    rules.where({ groupId: group.id }).map((rule) => ruleView(tables, group, rule));
  const targetsOf = (group: SecurityGroup) =>
    balancers.all().filter(({ securityGroupIds }) => securityGroupIds.includes(group.id));
  const view = (c: Call, group: SecurityGroup) => ({
    ...resourceView(c, 'security_group', group),
    rules: rulesView(group),
    targets: targetsOf(group).map((target) => referenceTo('load_balancer', target)),
    vpc: referenceTo('vpc', lookUp(vpcs, 'vpc', group.vpcId)),
  });

  app.post('/security_groups', async (c) => {
    const asked = await body(c, {
      name: nameOrRandom,
      vpc: reference,
      resource_group: resourceGroupField,
      rules: z.array(ruleSchema).default([]),
    });
    const resourceGroupId = groupFor(c, asked);
    const vpc = lookUp(vpcs, 'vpc', asked.vpc.id);
    const siblings = securityGroups.where({ vpcId: vpc.id });
    requireAvailable(vpc);
    requireFreeName(siblings, asked.name);
    withinQuota(siblings.length, 100, 'security groups per VPC');
    const group = {
      ...regional('security-group', { name: asked.name, region: vpc.region, resourceGroupId }),
      vpcId: vpc.id,
    };
    const inline: Rule[] = [];
    for (const rule of asked.rules) inline.push(checkedRule(tables, group, inline, rule));
    securityGroups.put(group);
    for (const rule of inline) rules.put(rule);
    takes(c, 'security_group.create', group.name);
    return c.json(view(c, group), 201);
  });
  app.get('/security_groups', (c) => {
    const asked = query(c, { 'resource_group.id': text, 'vpc.id': text, ...startAndLimit });
    const groups = securityGroups.where({ resourceGroupId: asked['resource_group.id'], vpcId: asked['vpc.id'] });
    return list(c, 'security_groups', groups, (group) => view(c, group), asked);
  });
  app.get('/security_groups/:id', (c) => c.json(view(c, groupOf(c))));
  app.patch('/security_groups/:id', async (c) =>
    c.json(view(c, await rename(c, securityGroups, 'security_group', 'vpcId'))),
  );
  app.delete('/security_groups/:id', (c) => {
    const group = groupOf(c);
    const referring = rules.where({ remote: group.id }).filter(({ groupId }) => groupId !== group.id);
    requireUnused('security_group', group.name, [
      ...vpcs.where({ defaultSecurityGroupId: group.id }),
      ...targetsOf(group),
      ...referring,
    ]);
    operations.apply(groupRemoval(tables, group.id));
    takes(c, 'security_group.delete', group.name);
    return c.body(null, 204);
  });

  const rulesPath = '/security_groups/:id/rules';
  app.post(rulesPath, async (c) => {
    const asked = await body(c, ruleSchema.shape);
    const group = groupOf(c);
    const rule = rules.put(checkedRule(tables, group, rules.where({ groupId: group.id }), asked));
    takes(c, 'security_group_rule.create', rule.name);
    return c.json(ruleView(tables, group, rule), 201);
  });
  app.get(rulesPath, (c) => c.json({ rules: rulesView(groupOf(c)) }));
  app.get(`${rulesPath}/:rule`, (c) => c.json(ruleView(tables, groupOf(c), ruleOf(c, c.req.param('rule')))));
  app.patch(`${rulesPath}/:rule`, async (c) => {
    const patch = checked(z.looseObject({ protocol: z.never('cannot be changed').optional() }), await json(c));
    const group = groupOf(c);
    const old = ruleOf(c, c.req.param('rule'));
    const { id, href: _href, resource_type: _type, ...fields } = ruleView(tables, group, old);
    const remote = 'id' in fields.remote ? { id: old.remote } : fields.remote;
    const others = rules.where({ groupId: group.id }).filter((other) => other.id !== id);
    const rule = checkedRule(tables, group, others, checked(ruleSchema, { ...fields, remote, ...patch }));
    return c.json(ruleView(tables, group, rules.put({ ...rule, id, createdAt: old.createdAt })));
  });
  app.delete(`${rulesPath}/:rule`, (c) => {
    const { id, name } = ruleOf(c, c.req.param('rule'));
    rules.delete(id);
    takes(c, 'security_group_rule.delete', name);
    return c.body(null, 204);
  });

  const targets = '/security_groups/:id/targets';
  app.get(targets, (c) =>
    list(c, 'targets', targetsOf(groupOf(c)), (row) => referenceTo('load_balancer', row), query(c, startAndLimit)),
  );
  app.on(['PUT', 'DELETE'], `${targets}/:target`, (c) => {
    const group = groupOf(c);
    const id = c.req.param('target');
    const binding = c.req.method === 'PUT';
    const candidates = binding ? balancers.where({ vpcId: group.vpcId }) : targetsOf(group);
    const balancer = found(
      candidates.find((candidate) => candidate.id === id),
      `Target ${id}`,
    );
    const others = balancer.securityGroupIds.filter((other) => other !== group.id);
    requireIdle(c, balancer);
    if (binding) withinQuota(others.length, mostGroupsPerTarget, 'security groups per target');
    else if (others.length === 0)
      refuse(409, 'security_group_last', `${group.name} is the last security group of ${balancer.name}`);
    changeBalancer(
      c,
      balancer,
      'lb_pool.create',
      update('balancers', id, { securityGroupIds: binding ? [...others, group.id] : others }),
    );
    return binding ? c.json(referenceTo('load_balancer', balancer), 201) : c.body(null, 204);
  });
}
