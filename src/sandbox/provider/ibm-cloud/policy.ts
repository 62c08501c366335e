import { at, recordsOf, textAt, type Values } from '../values.js';
import { type Api, api, type Resource, type ResourceType } from './api.js';
import { unless } from './session.js';

/** The arguments of a `resources` block, and what IAM calls them. */
const SCOPE = {
  service: 'serviceName',
  resource_instance_id: 'serviceInstance',
  region: 'region',
  resource_type: 'resourceType',
  resource: 'resource',
  resource_group_id: 'resourceGroupId',
  service_type: 'serviceType',
};

const iam = (policy: Resource): Api => api(policy, 'IAM_API');
const policyId = (policy: Resource): string | undefined => policy.idParts('iam-id/policy')[1];
const pathOf = (policy: Resource): string => `/v2/policies/${policyId(policy)}`;
const attributesOf = (found: Values): Values[] => recordsOf(at(found, 'resource.attributes'));

function scopeOf(found: Values): Values {
  const valueNamed = (key: string): string =>
    textAt(
      attributesOf(found).find((attribute) => attribute.key === key),
      'value',
    );
  return Object.fromEntries(Object.entries(SCOPE).map(([name, key]) => [name, valueNamed(key)]));
}

/** Translates roles between their `display_name` and their `crn`. The first that matches wins. */
async function translate(
  policy: Resource,
  scope: Values,
  roles: string[],
  from: string,
  to: string,
): Promise<string[]> {
  const fallback = scope.resource_type === 'resource-group' ? 'resource-controller' : 'alliamserviceroles';
  const query = new URLSearchParams({
    account_id: await policy.session.account(),
    service_name: textAt(scope, 'service') || fallback,
  });
  const listed = await iam(policy).get(`/v2/roles?${query}`);
  const known = ['custom_roles', 'service_roles', 'system_roles'].flatMap((kind) => recordsOf(listed[kind]));
  return roles.map((role) => {
    const found = known.find((candidate) => candidate[from] === role);
    if (!found)
      throw new Error(`${role} was not found. Valid roles are ${known.map((each) => each.display_name).join(', ')}`);
    return textAt(found, to);
  });
}

async function bodyOf(policy: Resource): Promise<object> {
  const [scope = {}] = recordsOf(policy.get('resources'));
  const given = Object.entries(SCOPE).flatMap(([argument, name]) =>
    scope[argument] ? [{ name, value: scope[argument] }] : [],
  );
  const attributes = [
    ...(given.length > 0 ? given : [{ name: 'serviceType', value: 'service' }]),
    { name: 'accountId', value: await policy.session.account() },
  ];
  const roles = await translate(policy, scope, policy.texts('roles'), 'display_name', 'crn');
  return {
    type: 'access',
    description: policy.get('description'),
    subjects: [{ attributes: [{ name: 'iam_id', value: policy.text('iam_id') }] }],
    roles: roles.map((crn) => ({ role_id: crn })),
    resources: [{ attributes: attributes.map((attribute) => ({ ...attribute, operator: 'stringEquals' })) }],
  };
}

export const servicePolicy: ResourceType = {
  arguments: ['iam_id', 'roles', 'description', ...Object.keys(SCOPE).map((name) => `resources.${name}`)],
  updates: ['roles', 'description', 'resources'],
  async create(policy) {
    const made = await iam(policy).post('/v1/policies', await bodyOf(policy));
    policy.id = `${policy.text('iam_id')}/${made.id}`;
    await policy.waitFor('the policy to be readable', 'create', async () =>
      Boolean(await iam(policy).get(pathOf(policy)).catch(unless(404))),
    );
  },
  // The scope comes back in both of its forms, so the first plan after an import is an update that drops one.
  async import(policy) {
    const found = await iam(policy).get(pathOf(policy));
    const attributes = attributesOf(found).filter(({ key }) => key !== 'accountId');
    policy.set({
      resources: [scopeOf(found)],
      resource_attributes: attributes.map((attribute) => ({ ...attribute, name: textAt(attribute, 'key') })),
    });
  },
  async read(policy) {
    const found = await iam(policy).get(pathOf(policy)).catch(unless(404));
    if (!found || found.state === 'deleted') return false;
    const serviceId = policy.id.replace(/^iam-|\/.*/g, '');
    policy.id = `iam-${serviceId}/${policyId(policy)}`;
    const granted = recordsOf(at(found, 'control.grant.roles')).map((role) => textAt(role, 'role_id'));
    const roles = await translate(policy, scopeOf(found), granted, 'crn', 'display_name');
    policy.set({ iam_id: `iam-${serviceId}`, iam_service_id: serviceId, roles });
    if (policy.get('resources')) policy.set({ resources: [scopeOf(found)] });
    policy.copy(found, ['description']);
    return true;
  },
  async update(policy) {
    const { etag } = (await policy.session.call({ service: 'IAM_API', method: 'GET', path: pathOf(policy) })).headers;
    const [path, headers] = [`/v1/policies/${policyId(policy)}`, { 'if-match': String(etag) }];
    await policy.session.call({ service: 'IAM_API', method: 'PUT', path, headers, body: await bodyOf(policy) });
  },
  async delete(policy) {
    const version = textAt(await iam(policy).get(pathOf(policy)), 'href').includes('/v2/policies') ? 'v2' : 'v1';
    await iam(policy).delete(`/${version}/policies/${policyId(policy)}`);
  },
};
