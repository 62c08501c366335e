import * as z from 'zod';
import { listOf, path, Rest } from './rest.js';
import type { Session } from './session.js';

const datacenter = z.object({
  status: z.string(),
  capabilities: z.record(z.string(), z.boolean()).nullish(),
  capabilitiesDetails: z.object({ supportedSystems: z.object({ general: listOf(z.string()) }).nullish() }).nullish(),
  /** Its `region` is the zone. */
  location: z.object({ region: z.string() }),
});

/** Power VS's list of zones, which needs no workspace. Any region's host serves it. */
export function zonesClient(session: Session) {
  const url = session.endpoint('IBMCLOUD_PI_API_ENDPOINT', 'https://us-south.power-iaas.cloud.ibm.com');
  const rest = new Rest(session, 'Power VS', url);
  return {
    get: (zone: string) => rest.find(path`/v1/datacenters/${zone}`, datacenter),
    /** Those that are up, and have the Power Edge Router that a cluster needs. */
    async usable(): Promise<string[]> {
      const { datacenters } = await rest.get('/v1/datacenters', z.object({ datacenters: listOf(datacenter) }));
      return datacenters
        .filter(({ status, capabilities }) => status === 'active' && capabilities?.['power-edge-router'])
        .map(({ location }) => location.region);
    },
  };
}
