import { type Api, api, type Resource, type ResourceType } from './api.js';
import { unless } from './session.js';

const dns = (record: Resource): Api => api(record, 'PRIVATE_DNS_API');
const collection = (instance = '', zone = ''): string => `/instances/${instance}/dnszones/${zone}/resource_records`;

function pathOf(record: Resource): string {
  const [instance, zone, id] = record.idParts('instance/zone/record');
  return `${collection(instance, zone)}/${id}`;
}

const bodyOf = (record: Resource): object => ({
  name: record.get('name'),
  ttl: record.get('ttl'),
  rdata: { cname: record.get('rdata') },
});

export const privateRecord: ResourceType = {
  arguments: ['instance_id', 'zone_id', 'name', 'type', 'rdata', 'ttl'],
  updates: ['name', 'rdata', 'ttl'],
  async create(record) {
    const [instance, zone] = [record.text('instance_id'), record.text('zone_id')];
    const made = await dns(record).post(collection(instance, zone), { ...bodyOf(record), type: record.get('type') });
    record.id = `${instance}/${zone}/${made.id}`;
  },
  async read(record) {
    const found = await dns(record).get(pathOf(record)).catch(unless(404));
    if (!found) return false;
    const [instance = '', zone = ''] = record.idParts('instance/zone/record');
    record.copy(found, ['name', 'type', 'ttl', 'created_on', 'modified_on'], {
      rdata: 'rdata.cname',
      resource_record_id: 'id',
    });
    record.set({ instance_id: instance, zone_id: zone });
    return true;
  },
  async update(record) {
    await dns(record).put(pathOf(record), bodyOf(record));
  },
  async delete(record) {
    await dns(record).delete(pathOf(record));
  },
};
