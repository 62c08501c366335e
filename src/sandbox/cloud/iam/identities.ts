import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { accountId, crn, named, newApiKey, ownerIamId } from '../../account/identity.js';
import type { ApiKey, Named, ServiceId } from '../../account/model.js';
import { type App, body, type Call, emptyList, found, query, refuse, takes, text } from '../http.js';
import { page, pageSize, pageUrl } from '../paging.js';
import { authorize, onlyReads } from './access.js';

export const thisAccount = z.literal(accountId, 'must be the account of the token');
const paging = { pagesize: pageSize(20, 100), pagetoken: text };

const common = (row: Named & { description: string }) => ({
  id: row.id,
  name: row.name,
  description: row.description,
  account_id: accountId,
  entity_tag: `1-${row.id.slice(-12)}`,
  locked: false,
  created_at: row.createdAt,
  modified_at: row.createdAt,
});

const serviceIdView = (row: ServiceId) => ({ ...common(row), iam_id: `iam-${row.id}`, crn: row.crn });

const apiKeyView = (row: ApiKey) => ({
  ...common(row),
  iam_id: row.iamId,
  crn: crn('iam-identity', '', '', 'apikey', row.id),
  created_by: ownerIamId,
});

function list<T extends Named>(
  c: Call,
  field: string,
  rows: T[],
  view: (row: T) => object,
  asked: { pagesize: number; pagetoken?: string | undefined },
) {
  const { rows: shown, next } = page(rows, asked.pagesize, asked.pagetoken);
  return c.json({
    limit: asked.pagesize,
    first: pageUrl(c, 'pagetoken').href,
    next: next && pageUrl(c, 'pagetoken', next).href,
    [field]: shown.map(view),
  });
}

export const serviceIdOf = ({ tables }: Account, iamId: string): ServiceId | undefined =>
  iamId.startsWith('iam-') ? tables.serviceIds.get(iamId.slice('iam-'.length)) : undefined;

export function identityRoutes(app: App, account: Account): void {
  const { serviceIds, apiKeys, policies } = account.tables;
  const serviceId = (id: string) => found(serviceIds.get(id), `Service ID ${id}`);
  const apiKey = (id: string) => found(apiKeys.get(id), `API key ${id}`);

  app.get('/v1/apikeys/details', (c) => {
    const value = c.req.header('iam-apikey') ?? '';
    const owners = { ...named('owner', 'ApiKey-owner'), iamId: ownerIamId, description: '', value, storeValue: false };
    return c.json(apiKeyView(value === account.apiKey ? owners : found(apiKeys.find({ value }), 'API key')));
  });
  app.use('/:version{v1|v2}/:collection{serviceids|apikeys|policies}/*', (c, next) => {
    authorize(c, onlyReads(c) ? 'view' : 'administer', { serviceName: 'iam-identity' });
    return next();
  });

  // IBM's SDKs end the collection's path with a slash.
  const collection = ['/v1/serviceids', '/v1/serviceids/'];
  app.on('POST', collection, async (c) => {
    const { name, description } = await body(c, {
      account_id: thisAccount,
      name: z.string().min(1),
      description: z.string().default(''),
      unique_instance_crns: emptyList,
    });
    const id = `ServiceId-${randomUUID()}`;
    takes(c, 'service_id.create', name);
    const row = { ...named(name, id), description, crn: crn('iam-identity', '', '', 'serviceid', id), tags: [] };
    return c.json(serviceIdView(serviceIds.put(row)), 201);
  });
  app.on('GET', collection, (c) => {
    const { name, ...asked } = query(c, { account_id: thisAccount, name: text, ...paging });
    return list(c, 'serviceids', serviceIds.where({ name }), serviceIdView, asked);
  });
  app.get('/v1/serviceids/:id', (c) => c.json(serviceIdView(serviceId(c.req.param('id')))));
  app.put('/v1/serviceids/:id', async (c) => {
    const patch = await body(c, { name: text, description: text });
    const { id } = serviceId(c.req.param('id'));
    serviceIds.update(id, patch);
    return c.json(serviceIdView(serviceId(id)));
  });
  app.delete('/v1/serviceids/:id', (c) => {
    const { id, name } = serviceId(c.req.param('id'));
    for (const table of [apiKeys, policies])
      for (const row of table.where({ iamId: `iam-${id}` })) table.delete(row.id);
    serviceIds.delete(id);
    takes(c, 'service_id.delete', name);
    return c.body(null, 204);
  });

  app.post('/v1/apikeys', async (c) => {
    const asked = await body(c, {
      name: z.string().min(1),
      iam_id: z.string(),
      account_id: thisAccount.optional(),
      description: z.string().default(''),
      store_value: z.boolean().default(false),
    });
    if (!serviceIdOf(account, asked.iam_id))
      refuse(400, 'invalid_iam_id', `${asked.iam_id} is not a service ID's IAM ID`);
    const key = apiKeys.put({
      ...named(asked.name, `ApiKey-${randomUUID()}`),
      iamId: asked.iam_id,
      description: asked.description,
      storeValue: asked.store_value,
      value: newApiKey(),
    });
    return c.json({ ...apiKeyView(key), apikey: key.value }, 201);
  });
  app.get('/v1/apikeys', (c) => {
    const asked = query(c, {
      account_id: thisAccount.optional(),
      iam_id: z.string().default(c.var.caller),
      scope: z.enum(['entity', 'account']).default('entity'),
      type: z.literal('serviceid').optional(),
      ...paging,
    });
    return list(
      c,
      'apikeys',
      apiKeys.where(asked.scope === 'entity' ? { iamId: asked.iam_id } : {}),
      apiKeyView,
      asked,
    );
  });
  app.get('/v1/apikeys/:id', (c) => {
    const key = apiKey(c.req.param('id'));
    return c.json({ ...apiKeyView(key), apikey: key.storeValue ? key.value : undefined });
  });
  app.delete('/v1/apikeys/:id', (c) => {
    apiKeys.delete(apiKey(c.req.param('id')).id);
    return c.body(null, 204);
  });
}
