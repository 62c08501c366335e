import * as z from 'zod';
import { path, Rest } from './rest.js';
import type { Session } from './session.js';

const text = z.string();
const gateway = z.object({
  id: text,
  crn: text.optional(),
  name: text,
  status: text,
  location: text.optional(),
  global: z.boolean().optional(),
  created_at: text.optional(),
  resource_group: z.object({ id: text }).optional(),
});
const connection = z.object({
  id: text,
  name: text.default(''),
  status: text,
  network_type: text.default('unknown'),
  /** A CRN. */
  network_id: text.optional(),
  prefix_filters: z.array(z.unknown()).nullish(),
  prefix_filters_default: text.optional(),
});
export type Gateway = z.infer<typeof gateway>;
export type GatewayConnection = z.infer<typeof connection>;

export function transitClient(session: Session) {
  const url = session.endpoint('IBMCLOUD_TG_API_ENDPOINT', 'https://transit.cloud.ibm.com/v1');
  const rest = new Rest(session, 'Transit Gateway', url, async () => ({ query: { version: '2026-03-24' } }));
  const collection = <T>(at: string, key: string, item: z.ZodType<T>) => ({
    list: () => rest.list(at, key, item, { limit: 100 }),
    get: (id: string) => rest.find(at + path`/${id}`, item),
    delete: (id: string) => rest.delete(at + path`/${id}`),
  });
  return {
    gateways: collection('/transit_gateways', 'transit_gateways', gateway),
    connections: (id: string) => collection(path`/transit_gateways/${id}/connections`, 'connections', connection),
  };
}
