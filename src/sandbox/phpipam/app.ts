import { isIPv4 } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import * as z from 'zod';
import type { Account } from '../account/account.js';
import { addressAt, contains } from '../account/cidr.js';
import type { ErrorBody } from '../cloud/error-bodies.js';
import { type App, type Call, json, query, refuse } from '../cloud/http.js';
import { serviceApp } from '../cloud/serving.js';
import { recordAsUser } from '../dns/seed.js';
import { sandboxSecrets } from '../vsphere/access.js';
import type { IpamAddress } from '../vsphere/model.js';
import { addAddress, firstFree, hostCount } from './addresses.js';

const columnWidths: Record<string, number> = {
  description: 64,
  hostname: 255,
  owner: 128,
  port: 32,
  note: 65535,
  PTRignore: 1,
};
const time = 0.004;

const errorBody: ErrorBody = (c, { status, message }) =>
  c.json({ code: status, success: false, message, time }, status);
const fail = (status: ContentfulStatusCode, message: string): never => refuse(status, '', message);
const reply = (c: Call, fields: object, code: 200 | 201 = 200): Response =>
  c.json({ code, success: true, ...fields, time }, code);

const show = ({ id, subnetId, ip, fields }: IpamAddress) => ({
  ...{ id: Number(id), subnetId: Number(subnetId), ip, tag: 2, mac: null, deviceId: null, editDate: null },
  ...Object.fromEntries(Object.keys(columnWidths).map((column) => [column, fields[column] ?? null])),
  is_gateway: Number(fields.is_gateway ?? 0),
  PTRignore: Number(fields.PTRignore ?? 0),
});

const list = (c: Call, addresses: IpamAddress[], whenEmpty: string): Response =>
  addresses.length > 0 ? reply(c, { data: addresses.map(show) }) : fail(404, whenEmpty);

async function columnsOf(c: Call): Promise<Record<string, string>> {
  const isJson = c.req.header('content-type')?.includes('application/json');
  const text = await c.req.text();
  const given = isJson && text ? await json(c) : Object.fromEntries(new URLSearchParams(text));
  const columns = z.record(z.string(), z.coerce.string()).parse(given);
  return Object.fromEntries(Object.entries(columns).map(([key, value]) => [key, value.replace(/<[^>]*>/g, '')]));
}

function subnetRoutes(api: App, { tables }: Account): void {
  const subnetOf = (c: Call, status: 400 | 404) =>
    tables.ipamSubnets.get(c.req.param('id') ?? '') ?? fail(status, `Invalid subnet Id (${c.req.param('id')})`);

  api.get('/subnets/:id', (c) => {
    const { id, cidr } = subnetOf(c, 400);
    const gateway = tables.ipamAddresses.where({ subnetId: id }).find(({ fields }) => fields.is_gateway === '1');
    const range = { subnet: addressAt(cidr, 0), mask: cidr.split('/')[1] };
    const data = { id: Number(id), ...range, sectionId: 1, masterSubnetId: 0, isFolder: 0, isFull: 0, isPool: 0 };
    const known = gateway && {
      gatewayId: Number(gateway.id),
      gateway: { ip_addr: gateway.ip, id: Number(gateway.id) },
    };
    return reply(c, { data: { ...data, ...known } });
  });
  api.get('/subnets/:id/addresses', (c) =>
    list(c, tables.ipamAddresses.where({ subnetId: subnetOf(c, 404).id }), 'No addresses found'),
  );
  api.get('/subnets/:id/usage', (c) => {
    const subnet = subnetOf(c, 404);
    const [used, all] = [tables.ipamAddresses.where({ subnetId: subnet.id }).length, hostCount(subnet)];
    return reply(c, { data: { used: String(used), maxhosts: String(all), freehosts: String(all - used) } });
  });
}

function addressRoutes(api: App, { tables, operations }: Account): void {
  api.get('/addresses/search_hostname/:name', (c) => {
    const name = c.req.param('name').toLowerCase();
    const found = tables.ipamAddresses.all().filter(({ fields }) => fields.hostname?.toLowerCase() === name);
    return list(c, found, 'Hostname not found');
  });
  api.get('/addresses/:id{[0-9]+}', (c) =>
    reply(c, { data: show(tables.ipamAddresses.get(c.req.param('id')) ?? fail(404, 'Invalid Id')) }),
  );
  // As with transaction locking off: callers at one time all see an address free, and the table's unique key lets one win.
  async function insert(c: Call, address: Omit<IpamAddress, 'id'>, shown: object): Promise<Response> {
    const { subnetId, ip, fields } = address;
    const unknown = Object.keys(fields).find((key) => !Object.hasOwn(columnWidths, key));
    if (unknown) fail(400, `Invalid request key ${unknown}`);
    await sleep(operations.durationMs('ipam.reserve', fields.hostname ?? ''));
    const overflows = Object.entries(fields).some(([column, value]) => value.length > (columnWidths[column] ?? 0));
    if (overflows || tables.ipamAddresses.find({ subnetId, ip })) fail(500, 'Failed to create address');
    const { id } = addAddress(tables, address);
    recordAsUser(tables, fields.hostname ?? '', ip);
    c.header('Location', `/api/${c.req.param('app')}/addresses/${id}/`);
    return reply(c, { message: 'Address created', id, ...shown }, 201);
  }
  api.post('/addresses/first_free/:id', async (c) => {
    const fields = { description: 'API created', ...(await columnsOf(c)) };
    const subnet = tables.ipamSubnets.get(c.req.param('id')) ?? fail(400, 'Invalid subnet identifier');
    const ip = firstFree(tables, subnet) ?? fail(404, 'No free addresses found');
    return insert(c, { subnetId: subnet.id, ip, fields }, { data: ip });
  });
  api.post('/addresses', async (c) => {
    const { ip = '', subnetId = '', ...fields } = await columnsOf(c);
    const { cidr } = tables.ipamSubnets.get(subnetId) ?? fail(404, 'Invalid subnet Id');
    if (tables.ipamAddresses.find({ subnetId, ip })) fail(409, 'IP address already exists');
    if (!isIPv4(ip) || !contains(cidr, `${ip}/32`)) fail(500, `IP address not in selected subnet! (${ip})`);
    return insert(c, { subnetId, ip, fields }, {});
  });
  api.delete('/addresses/:id', (c) => {
    const { id } = tables.ipamAddresses.get(c.req.param('id')) ?? fail(404, 'Address does not exist');
    tables.ipamAddresses.delete(id);
    return reply(c, { message: 'Address deleted' });
  });
}

/** phpIPAM's REST API, for applications that use their code as the token. */
export function phpipamApp(account: Account): App {
  // It may be installed under any folder, and a final slash makes no difference.
  const getPath = ({ url }: Request): string => new URL(url).pathname.replace(/^.*?(?=\/api\/)|\/$/g, '');
  const app = serviceApp(account, errorBody, { getPath });
  const api = app.basePath('/api/:app');
  api.use('/*', (c, next) => {
    if (!account.tables.ipamApps.get(c.req.param('app'))) fail(400, 'Invalid application id');
    const token = c.req.header('phpipam-token') ?? c.req.header('token');
    if (token !== sandboxSecrets.PHPIPAM_TOKEN) fail(401, 'Unauthorized');
    query(c, {});
    return next();
  });
  subnetRoutes(api, account);
  addressRoutes(api, account);
  return app;
}
