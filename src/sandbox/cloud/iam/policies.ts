import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { accountId, now, ownerIamId } from '../../account/identity.js';
import type { Policy } from '../../account/model.js';
import { type App, body, type Call, emptyList, found, query, refuse, takes, text } from '../http.js';
import { collection, startAndLimit } from '../paging.js';
import { serviceIdOf, thisAccount } from './identities.js';
import { platformRoles, roleCrn, rolesOf, serviceRoles } from './roles.js';

const attribute = z.strictObject({
  name: z.enum([
    'accountId',
    'serviceName',
    'serviceType',
    'serviceInstance',
    'resourceGroupId',
    'resourceType',
    'resource',
  ]),
  value: z.string().min(1),
  operator: z.literal('stringEquals').default('stringEquals'),
});

const policyShape = {
  type: z.literal('access'),
  description: z.string().default(''),
  subjects: z.tuple([
    z.strictObject({ attributes: z.tuple([z.strictObject({ name: z.literal('iam_id'), value: z.string() })]) }),
  ]),
  roles: z.array(z.strictObject({ role_id: z.string(), display_name: text, description: text })).min(1),
  resources: z.tuple([z.strictObject({ attributes: z.array(attribute).min(2), tags: emptyList })]),
};

const view = (policy: Policy) => ({
  id: policy.id,
  type: 'access',
  description: policy.description || undefined,
  subjects: [{ attributes: [{ name: 'iam_id', value: policy.iamId }] }],
  roles: policy.roles.map((role_id) => ({
    role_id,
    display_name: rolesOf('cloud-object-storage').find((name) => roleCrn(name) === role_id),
  })),
  resources: [{ attributes: policy.attributes }],
  href: `https://iam.cloud.ibm.com/v1/policies/${policy.id}`,
  created_at: policy.createdAt,
  created_by_id: ownerIamId,
  last_modified_at: policy.createdAt,
  last_modified_by_id: ownerIamId,
  state: 'active',
});

/** The same policy as the second version of the API shows it. */
function viewV2(policy: Policy) {
  const { subjects: _subjects, roles: _roles, resources: _resources, ...common } = view(policy);
  return {
    ...common,
    subject: { attributes: [{ key: 'iam_id', operator: 'stringEquals', value: policy.iamId }] },
    resource: { attributes: policy.attributes.map(({ name, ...rest }) => ({ key: name, ...rest })) },
    control: { grant: { roles: policy.roles.map((role_id) => ({ role_id })) } },
  };
}

const scopeOf = ({ attributes }: Policy): string =>
  JSON.stringify(attributes.map(({ name, value }) => [name, value]).sort());

async function askedPolicy(c: Call, id: string): Promise<Policy> {
  const { description, subjects, resources, ...asked } = await body(c, policyShape);
  const [{ attributes }] = resources;
  const iamId = subjects[0].attributes[0].value;
  const roles = asked.roles.map((role) => role.role_id);
  const value = (name: string) => attributes.find((entry) => entry.name === name)?.value;
  const invalid = (problem: string) => refuse(400, 'invalid_body', problem);
  const service = value('serviceName');

  if (!serviceIdOf(c.var.account, iamId)) invalid(`${iamId} is not a service ID's IAM ID`);
  if (value('accountId') !== accountId) invalid('The resource needs the attribute accountId');
  if (service !== undefined && !serviceRoles.has(service)) invalid(`Service ${service} is not known`);
  const known = (value('resourceType') === 'resource-group' ? platformRoles : rolesOf(service)).map(roleCrn);
  for (const role of roles) if (!known.includes(role)) invalid(`Role ${role} is not supported by this resource`);

  const policy = { id, createdAt: now(), iamId, description, roles, attributes };
  const twin = c.var.account.tables.policies
    .where({ iamId })
    .find((other) => other.id !== id && scopeOf(other) === scopeOf(policy));
  if (twin) refuse(409, 'policy_conflict_error', `Policy ${twin.id} has the same subject and resource`);
  return policy;
}

/** The account's owner holds every role on every service, account management included. */
const ownersPolicies: Policy[] = ['service', 'platform_service'].map((serviceType) => ({
  id: `owner-${serviceType}`,
  createdAt: new Date(0).toISOString(),
  iamId: ownerIamId,
  description: '',
  roles: ['Administrator', ...(serviceType === 'service' ? ['Manager'] : [])].map(roleCrn),
  attributes: [
    { name: 'accountId', value: accountId, operator: 'stringEquals' },
    { name: 'serviceType', value: serviceType, operator: 'stringEquals' },
  ],
}));

export function policyRoutes(app: App, { tables: { policies } }: Account): void {
  const policy = (id: string) => found(policies.get(id), `Policy ${id}`, 'policy_not_found');

  app.get('/v2/roles', (c) => {
    const asked = query(c, { account_id: thisAccount.optional(), service_name: text, policy_type: text });
    const roles = rolesOf(asked.service_name === 'alliamserviceroles' ? undefined : asked.service_name).map((name) => ({
      display_name: name,
      crn: roleCrn(name),
      actions: [],
    }));
    return c.json({
      custom_roles: [],
      system_roles: roles.slice(0, platformRoles.length),
      service_roles: roles.slice(platformRoles.length),
    });
  });
  app.post('/v1/policies', async (c) => {
    const created = policies.put(await askedPolicy(c, randomUUID()));
    takes(c, 'service_policy.create', created.iamId);
    return c.json(view(created), 201);
  });
  app.get('/v1/policies', (c) => {
    const asked = query(c, {
      account_id: thisAccount,
      iam_id: text,
      type: z.literal('access').optional(),
      ...startAndLimit,
    });
    return c.json(
      collection(c, 'policies', policies.where({ iamId: asked.iam_id }), view, { ...asked, withToken: true }),
    );
  });
  app.get('/v2/policies', (c) => {
    const asked = query(c, {
      account_id: thisAccount,
      iam_id: text,
      access_group_id: text,
      type: z.literal('access').optional(),
      state: z.literal('active').optional(),
      ...startAndLimit,
    });
    const rows = [...ownersPolicies, ...policies.all()].filter(
      ({ iamId }) => !asked.access_group_id && (asked.iam_id ?? iamId) === iamId,
    );
    return c.json(collection(c, 'policies', rows, viewV2, { ...asked, withToken: true }));
  });
  // Every account has this group, and everyone is in it. The sandbox has no others, and gives it no policy.
  app.get('/v2/groups', (c) => {
    const { limit, offset } = query(c, {
      account_id: thisAccount,
      iam_id: text,
      membership_type: z.enum(['static', 'dynamic', 'all']).optional(),
      limit: startAndLimit.limit,
      offset: z.coerce.number().int().min(0).default(0),
    });
    const groups = [{ id: 'AccessGroupId-PublicAccess', name: 'Public Access' }];
    return c.json({ limit, offset, total_count: groups.length, groups: groups.slice(offset, offset + limit) });
  });
  app.get('/:version{v1|v2}/policies/:id', (c) => {
    const { version, id } = c.req.param();
    return c.json((version === 'v1' ? view : viewV2)(policy(id)), 200, { ETag: `1-${id}` });
  });
  app.put('/v1/policies/:id', async (c) => {
    const { id, createdAt } = policy(c.req.param('id'));
    return c.json(view(policies.put({ ...(await askedPolicy(c, id)), createdAt })));
  });
  app.delete('/v1/policies/:id', (c) => {
    const { id, iamId } = policy(c.req.param('id'));
    policies.delete(id);
    takes(c, 'service_policy.delete', iamId);
    return c.body(null, 204);
  });
}
