import type { Finding, Kind } from '../../../src/engine/kinds.js';
import { Look } from '../../../src/engine/look.js';
import { kindFor } from '../../../src/engine/stack/states.js';
import { ExitCode } from '../../../src/errors.js';
import { isRefusal } from '../../../src/ibm/kinds/row.js';
import { minutes, NotYet, type Pace, seconds, waitUntil } from '../../../src/wait.js';
import type { Session } from '../declare.js';

/** Takes the bootstrap machine out of the pools by what the cloud says alone. True if it was in any. */
export async function evictBootstrap(kinds: Kind[], session: Session, pace: Pace): Promise<boolean> {
  const look = new Look();
  const ours = async (type: string, role?: string): Promise<Finding[]> =>
    ((await kindFor(kinds, type).find?.(look)) ?? []).filter((each) => each.verdict === 'ours' && each.role === role);
  const [machine] = await ours('ibm_pi_instance', 'bootstrap machine');
  if (!machine) return false;
  const addresses = await addressesOf(machine, session);
  const vpc = (await session.ibm()).vpc(session.config.platform.vpcRegion);
  let found = false;

  async function clear(balancerId: string): Promise<true | NotYet> {
    for (const pool of await vpc.pools(balancerId).list()) {
      const members = vpc.members(balancerId, pool.id);
      const member = (await members.list()).find(({ target }) => addresses.includes(target.address ?? ''));
      if (!member) continue;
      found = true;
      if (member.provisioning_status !== 'delete_pending')
        await members.delete(member.id).catch((error) => isRefusal(error) || Promise.reject(error));
      return new NotYet(`${member.target.address} to leave the pool ${pool.name}`);
    }
    return true;
  }

  const waiting = { everyMs: seconds(5), limitMs: minutes(45), exitCode: ExitCode.infrastructure };
  await Promise.all(
    (await ours('ibm_is_lb', 'api balancer')).map(({ id }) => waitUntil(pace, waiting, () => clear(id))),
  );
  return found;
}

async function addressesOf({ id }: Finding, { ibm, config }: Session): Promise<string[]> {
  const [guid = '', machineId = ''] = id.split('/');
  const power = (await ibm()).power({ guid, zone: config.platform.zone });
  const [machine, servers] = await Promise.all([power.machines.get(machineId), power.dhcpServers.list()]);
  const macs = machine?.networks.map(({ macAddress }) => macAddress?.toLowerCase()) ?? [];
  const leases = await Promise.all(servers.map((server) => power.leases(server.id)));
  return leases.flat().flatMap(({ mac, address }) => (macs.includes(mac) ? [address] : []));
}
