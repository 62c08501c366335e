import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { accountId, childCrn, crn, hex, named, newApiKey } from '../../account/identity.js';
import type { ResourceKey } from '../../account/model.js';
import { type App, body, type Call, found, query, refuse, takes, text } from '../http.js';
import { instanceTarget, may } from '../iam/access.js';
import { roleCrn, rolesOf } from '../iam/roles.js';
import { offerings } from './catalog.js';
import { controllerList, controllerName, controllerPaging, instanceOf, isUsable } from './instances.js';

function view(c: Call, key: ResourceKey) {
  const instance = instanceOf(c, key.instanceId, 'view');
  const credentials = {
    apikey: key.apiKey,
    iam_apikey_name: key.name,
    iam_role_crn: key.role,
    iam_serviceid_crn: crn('iam-identity', '', '', 'serviceid', `ServiceId-${key.id}`),
    resource_instance_id: instance.crn,
    cos_hmac_keys: key.hmac && { access_key_id: key.hmac.accessKeyId, secret_access_key: key.hmac.secretAccessKey },
  };
  return {
    id: key.crn,
    guid: key.id,
    crn: key.crn,
    url: `/v2/resource_keys/${key.id}`,
    name: key.name,
    created_at: key.createdAt,
    updated_at: key.createdAt,
    state: 'active',
    account_id: accountId,
    source_crn: instance.crn,
    resource_group_id: instance.resourceGroupId,
    resource_id: offerings[instance.service].id,
    resource_instance_url: `/v2/resource_instances/${instance.id}`,
    onetime_credentials: false,
    iam_compatible: true,
    credentials: may(c, 'administer', instanceTarget(instance)) ? credentials : { REDACTED: 'REDACTED' },
  };
}

export function resourceKeyRoutes(app: App, { tables: { resourceKeys, instances } }: Account): void {
  const keyOf = (id: string) => found(resourceKeys.get(id) ?? resourceKeys.find({ crn: id }), `Resource key ${id}`);

  app.post('/v2/resource_keys', async (c) => {
    const { name, source, role, parameters } = await body(c, {
      name: controllerName,
      source: z.string(),
      role: z.string().default('Writer'),
      parameters: z
        .strictObject({ HMAC: z.union([z.boolean(), z.stringbool()]).optional(), role_crn: text })
        .default({}),
    });
    const instance = instanceOf(c, source, 'edit');
    if (!isUsable(instance)) refuse(400, 'RC-InstanceNotActive', `Instance ${instance.name} is not active`);
    const granted = rolesOf(instance.service).find((known) => known === role || roleCrn(known) === role);
    if (!granted && role !== 'NONE') refuse(400, 'RC-InvalidRole', `${instance.service} has no role ${role}`);
    const base = named(name);
    const key = resourceKeys.put({
      ...base,
      crn: childCrn(instance.crn, 'resource-key', base.id),
      instanceId: instance.id,
      role: granted && roleCrn(granted),
      apiKey: newApiKey(),
      hmac: parameters.HMAC ? { accessKeyId: hex(32), secretAccessKey: hex(48) } : undefined,
    });
    takes(c, 'cos_key.create', name);
    return c.json(view(c, key), 201);
  });
  app.get('/v2/resource_keys', (c) => {
    const asked = query(c, { guid: text, name: text, resource_group_id: text, ...controllerPaging });
    const visible = instances
      .where({ resourceGroupId: asked.resource_group_id })
      .filter((instance) => may(c, 'view', instanceTarget(instance)));
    const keys = resourceKeys
      .where({ id: asked.guid, name: asked.name })
      .filter((key) => visible.some(({ id }) => id === key.instanceId));
    return controllerList(c, keys, (key) => view(c, key), asked);
  });
  app.get('/v2/resource_instances/:id/resource_keys', (c) => {
    const keys = resourceKeys.where({ instanceId: instanceOf(c, c.req.param('id'), 'view').id });
    return controllerList(c, keys, (key) => view(c, key), query(c, controllerPaging));
  });
  app.get('/v2/resource_keys/:id', (c) => c.json(view(c, keyOf(c.req.param('id')))));
  app.delete('/v2/resource_keys/:id', (c) => {
    const key = keyOf(c.req.param('id'));
    instanceOf(c, key.instanceId, 'edit');
    resourceKeys.delete(key.id);
    takes(c, 'cos_key.delete', key.name);
    return c.body(null, 204);
  });
}
