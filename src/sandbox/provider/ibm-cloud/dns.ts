import { textAt } from '../values.js';
import { type Api, api, type Resource, type ResourceType } from './api.js';
import { unless } from './session.js';

const FIELDS = ['name', 'type', 'content', 'ttl'];

const cis = (record: Resource): Api => api(record, 'CIS_API');
const collection = (crn: string, zone = ''): string => `/v1/${encodeURIComponent(crn)}/zones/${zone}/dns_records`;
const bodyOf = (record: Resource): object => Object.fromEntries(FIELDS.map((name) => [name, record.get(name)]));

function locate(record: Resource): { crn: string; path: string } {
  const [id, zone, ...rest] = record.idParts('record:zone:crn', ':');
  const crn = rest.join(':');
  return { crn, path: `${collection(crn, zone)}/${id}` };
}

async function replace(record: Resource): Promise<void> {
  await cis(record).put(locate(record).path, { ...bodyOf(record), proxied: record.state.proxied });
}

export const dnsRecord: ResourceType = {
  arguments: ['cis_id', 'domain_id', 'proxied', ...FIELDS],
  updates: ['proxied', ...FIELDS],
  async create(record) {
    const [crn, [zone]] = [record.text('cis_id'), record.text('domain_id').split(':')];
    const made = await cis(record).post(collection(crn, zone), bodyOf(record));
    record.id = `${textAt(made, 'result.id')}:${zone}:${crn}`;
    await replace(record);
  },
  async read(record) {
    const { crn, path } = locate(record);
    const found = await cis(record).get(path).catch(unless(404));
    if (!found) return false;
    const fields = [...FIELDS, 'zone_name', 'created_on', 'modified_on', 'proxiable', 'proxied'];
    record.copy(found, [], {
      ...Object.fromEntries(fields.map((name) => [name, `result.${name}`])),
      domain_id: 'result.zone_id',
      record_id: 'result.id',
    });
    record.set({ cis_id: crn });
    return true;
  },
  update: replace,
  async delete(record) {
    await cis(record).delete(locate(record).path).catch(unless(404));
  },
};
