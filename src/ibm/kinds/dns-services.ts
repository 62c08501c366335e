import type { PowerVsConfig } from '../../config/types.js';
import { type Attributes, text } from '../../engine/kinds.js';
import type { DnsRecord, ZoneRef } from '../api/cis.js';
import type { IbmCloud } from '../cloud.js';
import { parseCrn } from '../crn.js';
import { idParts } from './row.js';

export interface Zone {
  /** What the service's paths call the instance. */
  instance: string;
  zoneId: string;
}

/** How CIS and DNS Services differ in keeping records, and how the provider describes those. */
export interface DnsService {
  type: string;
  service: 'internet-svcs' | 'dns-svcs';
  instanceOf(crn: string): string;
  zones(instance: string): Promise<{ id: string; name: string }[]>;
  /** All of the zone's records, or those with a fully qualified name. */
  records(zone: Zone, name?: string): Promise<DnsRecord[]>;
  record(zone: Zone, id: string): Promise<DnsRecord | undefined>;
  delete(zone: Zone, id: string): Promise<void>;
  idOf(zone: Zone, recordId: string): string;
  inState(state: Attributes): Zone & { id: string };
  inPlan(planned: Attributes): Partial<Zone> & { target: string | undefined };
}

/** The records with these names, in the zone that the manifests give. */
export async function recordsNamed(
  cloud: IbmCloud,
  { instanceCrn, zoneId }: ZoneRef,
  names: string[],
): Promise<DnsRecord[]> {
  const service = dnsServices(cloud)[parseCrn(instanceCrn).service === 'dns-svcs' ? 'Internal' : 'External'];
  const zone = { instance: service.instanceOf(instanceCrn), zoneId };
  return (await Promise.all(names.map((name) => service.records(zone, name)))).flat();
}

export function dnsServices({ cis, privateDns }: IbmCloud): Record<PowerVsConfig['publish'], DnsService> {
  const ref = ({ instance, zoneId }: Zone) => ({ instanceCrn: instance, zoneId });
  const privateRecords = ({ instance, zoneId }: Zone) => privateDns(instance).records(zoneId);
  return {
    External: {
      type: 'ibm_cis_dns_record',
      service: 'internet-svcs',
      instanceOf: (crn) => crn,
      zones: cis.zones,
      records: (zone, name) => cis.records(ref(zone), name),
      record: (zone, id) => cis.record(ref(zone), id),
      delete: (zone, id) => cis.deleteRecord(ref(zone), id),
      idOf: ({ instance, zoneId }, id) => `${id}:${zoneId}:${instance}`,
      inState(state) {
        const [id, zoneId, instance] = idParts(state, ':');
        return { instance, zoneId, id };
      },
      inPlan: (planned) => ({
        instance: text(planned, 'cis_id'),
        // The provider takes a zone's ID with or without the instance's CRN.
        zoneId: text(planned, 'domain_id')?.split(':')[0],
        target: text(planned, 'content'),
      }),
    },
    Internal: {
      type: 'ibm_dns_resource_record',
      service: 'dns-svcs',
      instanceOf: (crn) => parseCrn(crn).instance,
      zones: (instance) => privateDns(instance).zones(),
      records: async (zone, name) =>
        (await privateRecords(zone).list()).filter((each) => !name || each.name.toLowerCase() === name),
      record: (zone, id) => privateRecords(zone).get(id),
      delete: (zone, id) => privateRecords(zone).delete(id),
      idOf: ({ instance, zoneId }, id) => `${instance}/${zoneId}/${id}`,
      inState(state) {
        const [instance, zoneId, id] = idParts(state);
        return { instance, zoneId, id };
      },
      inPlan: (planned) => ({
        instance: text(planned, 'instance_id'),
        zoneId: text(planned, 'zone_id'),
        target: text(planned, 'rdata'),
      }),
    },
  };
}
