import { dnsKinds } from '../../../src/dns/kinds.js';
import { terraformTypes } from '../../../src/dns/records.js';
import type { Kind } from '../../../src/engine/kinds.js';
import type { Look } from '../../../src/engine/look.js';
import { Reservations } from '../../../src/ipam/reservations.js';
import type { ClusterState } from '../../../src/state/cluster-state.js';
import { machineKind } from '../../../src/vsphere/names.js';
import type { Services } from '../declare.js';
import { listedAddresses, recordedIn } from './addresses.js';
import { byLabel } from './hosts.js';
import { phpIpamAt, updateServer } from './reach.js';
import { type ClusterRecord, stillNeeded } from './records.js';
import { recordRemover } from './removal.js';
import { dnsUpdatesOf, phpIpamOf, recordsAt } from './site.js';

/** The rows for DNS and phpIPAM. Without a state, the settings and the reservations tell which addresses are ours. */
export async function networkKinds(
  services: Services & { state?: ClusterState },
  infraId: string,
  stateIds: ReadonlySet<string> = new Set(),
): Promise<Kind[]> {
  const subnet = phpIpamOf(services);
  const reservations = subnet && new Reservations(await phpIpamAt(services, subnet), infraId);
  // An address goes last, since it is part of the proof that a record is ours.
  const addressRows = reservations ? [reservations.kind([machineKind, terraformTypes.A, terraformTypes.PTR])] : [];
  const dns = dnsUpdatesOf(services);
  if (!dns) return addressRows;

  async function known(): Promise<ClusterRecord[]> {
    const recorded = await recordedIn(services.state);
    return recorded ? recordsAt(services, byLabel(recorded)) : [];
  }
  const wanted = async (): Promise<ClusterRecord[]> => stillNeeded(await known(), services.state);
  async function possible(look: Look): Promise<ClusterRecord[]> {
    const reserved = await look.once('reserved addresses', async () => reservations?.held());
    return [...(await known()), ...recordsAt(services, { ...listedAddresses(services), ...reserved })];
  }
  const server = updateServer(services, dns);
  const remove = recordRemover(server, services.terraform, services.pacing);
  const { domain } = services.config;
  return [...dnsKinds({ server, domain, infraId, stateIds, wanted, possible, remove }), ...addressRows];
}
