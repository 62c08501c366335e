import * as z from 'zod';
import type { Account } from '../account/account.js';
import { named } from '../account/identity.js';
import type { DnsRecord, DnsZone, Instance, PermittedNetwork } from '../account/model.js';
import { remove } from '../account/operations.js';
import { type App, body, type Call, found, query, refuse, takes, text, withinQuota } from './http.js';
import { authorize, instanceTarget, onlyReads } from './iam/access.js';
import { pageSize, pageUrl } from './paging.js';

const paging = { offset: z.coerce.number().int().min(0).default(0), limit: pageSize(200, 1000) };
const hostName = z
  .string()
  .toLowerCase()
  .regex(/^(\*|[\w-]{1,63})(\.[\w-]{1,63})*$/, 'is not a DNS name');
const recordShape = {
  name: hostName,
  ttl: z.literal([60, 120, 300, 600, 900, 1800, 3600, 7200, 18000, 43200]).default(900),
  rdata: z.strictObject({ cname: hostName }),
};

export const times = ({ createdAt }: { createdAt: string }) => ({ created_on: createdAt, modified_on: createdAt });

function list<T>(
  c: Call,
  field: string,
  rows: T[],
  view: (row: T) => object,
  asked: { offset: number; limit: number },
) {
  const { offset, limit } = asked;
  const link = (at: number) => ({ href: pageUrl(c, 'offset', String(at)).href });
  const shown = rows.slice(offset, offset + limit);
  return c.json({
    [field]: shown.map(view),
    ...{ offset, limit, count: shown.length, total_count: rows.length },
    first: link(0),
    last: link(Math.max(0, Math.ceil(rows.length / limit) - 1) * limit),
    next: offset + limit < rows.length ? link(offset + limit) : undefined,
  });
}

/** The DNS Services instance of the path, if the caller may read or change it. */
export function instanceOf(c: Call): Instance {
  const id = c.req.param('instance') ?? '';
  const instance = found(
    c.var.account.tables.instances.find({ id, service: 'dns-svcs', state: 'active' }),
    `Instance ${id}`,
  );
  authorize(c, onlyReads(c) ? 'read' : 'write', instanceTarget(instance));
  return instance;
}

function zoneOf(c: Call): DnsZone {
  const id = c.req.param('zone') ?? '';
  return found(c.var.account.tables.dnsZones.find({ id, instanceId: instanceOf(c).id }), `Zone ${id}`);
}

const zones = '/instances/:instance/dnszones';

export function privateZoneRoutes(app: App, { tables, operations }: Account): void {
  const { dnsZones, permittedNetworks, vpcs } = tables;
  const zoneView = (zone: DnsZone) => ({
    ...{ id: zone.id, name: zone.name, instance_id: zone.instanceId, ...times(zone) },
    state: permittedNetworks.find({ zoneId: zone.id }) ? 'ACTIVE' : 'PENDING_NETWORK_ADD',
  });
  const view = (network: PermittedNetwork) => ({
    ...{ id: network.vpcId, type: 'vpc', state: network.state, ...times(network) },
    permitted_network: { vpc_crn: network.vpcCrn },
  });
  const networkOf = (c: Call, vpcId: string) =>
    found(permittedNetworks.find({ zoneId: zoneOf(c).id, vpcId }), `Permitted network ${vpcId}`);

  app.get(zones, (c) =>
    list(c, 'dnszones', dnsZones.where({ instanceId: instanceOf(c).id }), zoneView, query(c, paging)),
  );
  app.get(`${zones}/:zone`, (c) => c.json(zoneView(zoneOf(c))));

  const path = `${zones}/:zone/permitted_networks`;
  app.post(path, async (c) => {
    const asked = await body(c, { type: z.literal('vpc'), permitted_network: z.strictObject({ vpc_crn: z.string() }) });
    const zone = zoneOf(c);
    const vpc =
      vpcs.find({ crn: asked.permitted_network.vpc_crn }) ?? refuse(400, 'bad_request', 'No VPC has that CRN');
    const siblings = permittedNetworks.where({ zoneId: zone.id });
    if (siblings.some(({ vpcId }) => vpcId === vpc.id)) refuse(409, 'conflict', `${vpc.name} is already permitted`);
    withinQuota(siblings.length, 10, 'permitted networks per zone');
    const place = { zoneId: zone.id, vpcId: vpc.id, vpcCrn: vpc.crn };
    return c.json(view(permittedNetworks.put({ ...named(vpc.name), ...place, state: 'ACTIVE' })));
  });
  app.get(path, (c) => {
    query(c, {});
    return c.json({ permitted_networks: permittedNetworks.where({ zoneId: zoneOf(c).id }).map(view) });
  });
  app.get(`${path}/:id`, (c) => c.json(view(networkOf(c, c.req.param('id')))));
  app.delete(`${path}/:id`, (c) => {
    const network = networkOf(c, c.req.param('id'));
    if (network.state === 'ACTIVE')
      operations.schedule(network, ['permitted_network.delete', remove('permittedNetworks', network.id)]);
    return c.json(view(permittedNetworks.put({ ...network, state: 'REMOVAL_IN_PROGRESS' })), 202);
  });
}

export function privateRecordRoutes(app: App, { tables: { dnsRecords } }: Account): void {
  const view = (record: DnsRecord) => ({
    ...{ id: record.id, name: record.name, type: record.type, ttl: record.ttl, ...times(record) },
    rdata: { cname: record.content },
  });
  const recordOf = (c: Call, id: string) => found(dnsRecords.find({ id, zoneId: zoneOf(c).id }), `Record ${id}`);

  function store(c: Call, asked: z.output<z.ZodObject<typeof recordShape>>, old?: DnsRecord) {
    const zone = zoneOf(c);
    const name = `.${asked.name}`.endsWith(`.${zone.name}`) ? asked.name : `${asked.name}.${zone.name}`;
    const others = dnsRecords.where({ zoneId: zone.id }).filter(({ id }) => id !== old?.id);
    if (others.some((other) => other.name === name)) refuse(409, 'conflict', `A record named ${name} already exists`);
    withinQuota(others.length, 3500, 'records per zone');
    if (!old) takes(c, 'private_record.create', name);
    const fields = { name, zoneId: zone.id, type: 'CNAME', content: asked.rdata.cname, ttl: asked.ttl };
    return c.json(view(dnsRecords.put({ ...(old ?? named(name)), ...fields })));
  }

  const path = `${zones}/:zone/resource_records`;
  app.post(path, async (c) => store(c, await body(c, { ...recordShape, type: z.literal('CNAME') })));
  app.put(`${path}/:id`, async (c) => store(c, await body(c, recordShape), recordOf(c, c.req.param('id'))));
  app.get(path, (c) => {
    const { name, type, ...asked } = query(c, { name: text, type: text, ...paging });
    return list(c, 'resource_records', dnsRecords.where({ zoneId: zoneOf(c).id, name, type }), view, asked);
  });
  app.get(`${path}/:id`, (c) => c.json(view(recordOf(c, c.req.param('id')))));
  app.delete(`${path}/:id`, (c) => {
    dnsRecords.delete(recordOf(c, c.req.param('id')).id);
    return c.body(null, 204);
  });
}
