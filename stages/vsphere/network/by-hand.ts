import { type DnsRecord, zoneFileLines } from '../../../src/dns/records.js';
import { listed } from '../../../src/errors.js';
import type { Addressing } from './values.js';

// What users are told to do where DNS or the balancer is theirs.

export const withRecords = (heading: string, records: DnsRecord[]): string =>
  [heading, ...zoneFileLines(records).map((line) => `  ${line}`)].join('\n');

export function balancerDuties(
  { addresses, worker_addresses: workers }: Addressing,
  machineNetwork: string,
  { withBootstrap }: { withBootstrap: boolean },
): string {
  const { balancer, bootstrap, controlPlane } = addresses;
  const masters = controlPlane.join(', ');
  const api = withBootstrap ? `${masters} and the bootstrap machine, ${bootstrap}` : masters;
  // A cluster that began with no workers keeps its routers on the control plane.
  const ingress = workers.length ? `${workers.join(', ')}, and to ${masters} while none of those answers` : masters;
  const duties = listed(`Your balancer at ${balancer} must pass on plain TCP, each port to the same port:`, [
    `6443 to ${api}. Check with HTTPS GET /readyz every 5 seconds, and keep no client with one backend`,
    `22623 to ${api}. Check by connecting, and accept only clients in ${machineNetwork}`,
    `80 and 443 to ${ingress}. Check by connecting`,
  ]);
  if (!withBootstrap) return duties;
  return `${duties}\nKeep ${bootstrap} in it until bootstrap is complete. We will say when it may leave.`;
}
