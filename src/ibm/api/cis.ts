import * as z from 'zod';
import { allPages, listOf, path, Rest } from './rest.js';
import type { Session } from './session.js';

const zone = z.object({ id: z.string(), name: z.string() });
const record = zone.extend({ type: z.string(), content: z.string().default('') });
export type DnsRecord = z.infer<typeof record>;

export interface ZoneRef {
  instanceCrn: string;
  zoneId: string;
}

export function cisClient(session: Session) {
  const rest = new Rest(session, 'CIS', session.endpoint('IBMCLOUD_CIS_API_ENDPOINT', 'https://api.cis.cloud.ibm.com'));
  const records = ({ instanceCrn, zoneId }: ZoneRef) => path`/v1/${instanceCrn}/zones/${zoneId}/dns_records`;

  function list<T>(url: string, item: z.ZodType<T>, query: { name?: string } = {}): Promise<T[]> {
    const info = z.object({ per_page: z.number(), total_count: z.number() });
    const reply = z.object({ result: listOf(item), result_info: info });
    return allPages(async (token) => {
      const page = Number(token ?? 1);
      const { result, result_info } = await rest.get(url, reply, { ...query, page, per_page: 1000 });
      const more = result.length > 0 && page * result_info.per_page < result_info.total_count;
      return { items: result, next: more ? String(page + 1) : undefined };
    });
  }

  return {
    zones: (instanceCrn: string) => list(path`/v1/${instanceCrn}/zones`, zone),
    /** All of the zone's records, or those with a fully qualified name. */
    records: (at: ZoneRef, name?: string) => list(records(at), record, { name }),
    record: async (at: ZoneRef, id: string) =>
      (await rest.find(records(at) + path`/${id}`, z.object({ result: record })))?.result,
    deleteRecord: (at: ZoneRef, id: string) => rest.delete(records(at) + path`/${id}`),
  };
}
