import * as z from 'zod';
import type { Account } from '../account/account.js';
import { hex, named } from '../account/identity.js';
import type { DnsRecord, DnsZone } from '../account/model.js';
import { type App, body, type Call, found, query, refuse, takes, text, withinQuota } from './http.js';
import { authorize, instanceTarget, onlyReads } from './iam/access.js';
import { pageSize } from './paging.js';

const paging = { page: z.coerce.number().int().min(1).default(1), per_page: pageSize(20, 1000) };
const hostName = z
  .string()
  .toLowerCase()
  .transform((name) => name.replace(/\.$/, ''));

const recordShape = {
  name: hostName.pipe(z.string().regex(/^(@|(\*|[\w-]{1,63})(\.[\w-]{1,63})*)$/, 'is not a DNS name')),
  type: z.enum(['A', 'CNAME', 'TXT']),
  content: z.string().min(1),
  ttl: z.union([z.literal(1), z.int().min(60).max(86400)]).default(1),
  proxied: z.literal(false).optional(),
};

const envelope = (result: unknown) => ({ success: true, errors: [], messages: [], result });

function list<T>(rows: T[], view: (row: T) => object, { page, per_page }: { page: number; per_page: number }) {
  const result = rows.slice((page - 1) * per_page, page * per_page).map(view);
  return { ...envelope(result), result_info: { page, per_page, count: result.length, total_count: rows.length } };
}

const zoneView = ({ id, name, createdAt }: DnsZone) => ({
  id,
  name,
  status: 'active',
  paused: false,
  type: 'full',
  created_on: createdAt,
  modified_on: createdAt,
  name_servers: ['ns001.name.cloud.ibm.com', 'ns002.name.cloud.ibm.com'],
  original_name_servers: [],
});

const recordView = (zone: DnsZone, { id, name, type, content, ttl, createdAt }: DnsRecord) => ({
  ...{ id, name, type, content, ttl },
  zone_id: zone.id,
  zone_name: zone.name,
  proxiable: type !== 'TXT',
  proxied: false,
  created_on: createdAt,
  modified_on: createdAt,
});

export function cisRoutes(app: App, { tables: { instances, dnsZones, dnsRecords } }: Account): void {
  function zonesOf(c: Call): DnsZone[] {
    const crn = c.req.param('crn') ?? '';
    const instance = found(instances.find({ crn, service: 'internet-svcs', state: 'active' }), `Instance ${crn}`);
    authorize(c, onlyReads(c) ? 'read' : 'write', instanceTarget(instance));
    return dnsZones.where({ instanceId: instance.id });
  }
  const zoneOf = (c: Call) =>
    found(
      zonesOf(c).find(({ id }) => id === c.req.param('zone')),
      `Zone ${c.req.param('zone')}`,
    );
  const recordOf = (c: Call, id: string) =>
    dnsRecords.find({ id, zoneId: zoneOf(c).id }) ?? refuse(404, '81044', 'Record does not exist.');

  async function store(c: Call, old?: DnsRecord) {
    const { name: given, type, content, ttl } = await body(c, recordShape);
    const zone = zoneOf(c);
    const label = given === '@' ? zone.name : given;
    const name = `.${label}`.endsWith(`.${zone.name}`) ? label : `${label}.${zone.name}`;
    const others = dnsRecords.where({ zoneId: zone.id }).filter(({ id }) => id !== old?.id);
    if (!{ A: z.ipv4(), CNAME: z.hostname(), TXT: z.string() }[type].safeParse(content).success) {
      refuse(400, '9007', `Content for ${type} record is invalid.`);
    }
    if (
      others.some(
        (other) => other.name === name && (type === 'CNAME' || other.type === 'CNAME' || other.content === content),
      )
    ) {
      refuse(400, '81053', 'An A, AAAA, or CNAME record with that host already exists.');
    }
    withinQuota(others.length, 3500, 'records per zone');
    if (!old) takes(c, 'cis_record.create', name);
    return c.json(
      envelope(
        recordView(
          zone,
          dnsRecords.put({ ...(old ?? named(name, hex(32))), name, zoneId: zone.id, type, content, ttl }),
        ),
      ),
    );
  }

  app.get('/v1/:crn/zones', (c) => c.json(list(zonesOf(c), zoneView, query(c, paging))));
  app.get('/v1/:crn/zones/:zone', (c) => c.json(envelope(zoneView(zoneOf(c)))));

  const path = '/v1/:crn/zones/:zone/dns_records';
  app.post(path, (c) => store(c));
  app.put(`${path}/:id`, (c) => store(c, recordOf(c, c.req.param('id'))));
  app.get(path, (c) => {
    const { name, type, content, ...asked } = query(c, {
      name: hostName.optional(),
      type: text,
      content: text,
      ...paging,
    });
    const zone = zoneOf(c);
    return c.json(
      list(dnsRecords.where({ zoneId: zone.id, name, type, content }), (row) => recordView(zone, row), asked),
    );
  });
  app.get(`${path}/:id`, (c) => c.json(envelope(recordView(zoneOf(c), recordOf(c, c.req.param('id'))))));
  app.delete(`${path}/:id`, (c) => {
    const { id, name } = recordOf(c, c.req.param('id'));
    dnsRecords.delete(id);
    takes(c, 'cis_record.delete', name);
    return c.json(envelope({ id }));
  });
}
