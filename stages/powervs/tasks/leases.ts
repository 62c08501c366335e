import { ExitCode } from '../../../src/errors.js';
import { restartAdvice } from '../../../src/openshift/waits.js';
import { minutes, NotYet, type Pace, seconds, waitUntil } from '../../../src/wait.js';
import { type Session, task } from '../declare.js';
import type { Values } from '../values.js';

export const bootstrapLease = task({
  name: 'bootstrap-lease',
  stage: 'bootstrap',
  description: "Wait for the bootstrap machine's lease, found by its MAC address among the DHCP server's",
  afterBootstrap: 'removed',
  inputs: ['cluster', 'workspace_guid', 'dhcp_id', 'bootstrap_macs'],
  outputs: ['bootstrap_addresses'],
  run: async (input, session, pace) => ({
    bootstrap_addresses: await addressesOf(input.bootstrap_macs, input, session, pace),
  }),
});

export const controlPlaneLeases = task({
  name: 'control-plane-leases',
  stage: 'cluster',
  description: "Wait for the control plane machines' leases, found by their MAC addresses among the DHCP server's",
  afterBootstrap: 'handed-over',
  inputs: ['cluster', 'workspace_guid', 'dhcp_id', 'control_plane_macs'],
  outputs: ['control_plane_addresses'],
  run: async (input, session, pace) => ({
    control_plane_addresses: await addressesOf(input.control_plane_macs, input, session, pace),
  }),
});

/** On a DHCP network a machine's record has no address. Its lease appears once the guest has booted. */
async function addressesOf(
  macs: Record<string, string>,
  { cluster, workspace_guid: guid, dhcp_id: dhcpId }: Pick<Values, 'cluster' | 'workspace_guid' | 'dhcp_id'>,
  { ibm }: Session,
  pace: Pace,
): Promise<Record<string, string>> {
  const power = (await ibm()).power({ guid, zone: cluster.zone });
  const next = `Run the same command again to wait longer. ${restartAdvice}`;
  const wait = { everyMs: seconds(5), limitMs: minutes(30), exitCode: ExitCode.infrastructure, next };
  return waitUntil(pace, wait, async () => {
    const leases = new Map((await power.leases(dhcpId)).map(({ mac, address }) => [mac, address]));
    const addresses = Object.entries(macs).map(([name, mac]) => [name, leases.get(mac.toLowerCase())]);
    const waiting = addresses.filter(([, address]) => !address).map(([name]) => name);
    return waiting.length ? new NotYet(`a DHCP lease for ${waiting.join(', ')}`) : Object.fromEntries(addresses);
  });
}
