import ipaddr from 'ipaddr.js';
import type { Value } from '../values.js';
import { failing } from '../wording.js';
import type { Resource } from './api.js';
import { MINUTE_MS } from './session.js';
import { each, type Ref, text } from './soap.js';

const POLL_MS = 1000;

const addressesOf = (guest: Value | undefined): Value[] =>
  each(guest, 'net').flatMap((adapter) => each(adapter, 'ipConfig.ipAddress'));

/** Those in the network of the default gateway. */
function routable(guest: Value | undefined): Value[] {
  const routes = each(guest, 'ipStack').flatMap((stack) => each(stack, 'ipRouteConfig.ipRoute'));
  const gateway = text(
    routes.find((route) => text(route, 'network') === '0.0.0.0'),
    'gateway.ipAddress',
  );
  return addressesOf(guest).filter((address) => {
    const cidr = `${text(address, 'ipAddress')}/${text(address, 'prefixLength')}`;
    return gateway && ipaddr.IPv4.isValidCIDR(cidr) && ipaddr.IPv4.parse(gateway).match(ipaddr.IPv4.parseCIDR(cidr));
  });
}

export function readGuest(machine: Resource, guest: Value | undefined): void {
  const listed = addressesOf(guest).map((address) => text(address, 'ipAddress'));
  const addresses = listed.length > 0 ? listed : [text(guest, 'ipAddress')].filter(Boolean);
  machine.set({ vmware_tools_status: text(guest, 'toolsRunningStatus'), guest_ip_addresses: addresses });
  if (addresses[0]) machine.set({ default_ip_address: text(routable(guest)[0], 'ipAddress') || addresses[0] });
}

export async function waitForGuest(machine: Resource, vm: Ref): Promise<void> {
  const waits: Record<string, (guest: Value | undefined) => boolean> = {
    wait_for_guest_ip_timeout: (guest) => text(guest, 'ipAddress') !== '',
    wait_for_guest_net_timeout: (guest) =>
      (machine.get('wait_for_guest_net_routable') ? routable(guest) : addressesOf(guest)).length > 0,
  };
  for (const [argument, isUp] of Object.entries(waits)) {
    const minutes = Number(machine.get(argument) ?? 0);
    const isDone = async (): Promise<boolean> => isUp((await machine.session.properties(vm, 'guest')).guest);
    if (minutes < 1 || (await machine.session.poll(isDone, Date.now() + minutes * MINUTE_MS, POLL_MS))) continue;
    throw new Error('timeout waiting for an available IP address');
  }
}

export const isOff = async ({ session }: Resource, vm: Ref): Promise<boolean> =>
  text(await session.properties(vm, 'runtime'), 'runtime.powerState') === 'poweredOff';

export async function powerOn({ session }: Resource, vm: Ref): Promise<void> {
  await session.task('PowerOnVM_Task', vm).catch(failing('error powering on virtual machine'));
}

/** Asks the guest first, if its tools run. */
export async function shutDown(machine: Resource, vm: Ref, force: boolean): Promise<void> {
  const { session } = machine;
  const found = await session.properties(vm, 'runtime', 'guest');
  if (text(found, 'runtime.powerState') === 'poweredOff') return;
  if (text(found, 'guest.toolsRunningStatus') === 'guestToolsRunning') {
    const deadline = Date.now() + Math.max(1, Number(machine.state.shutdown_wait_timeout)) * MINUTE_MS;
    const obeyed = await session
      .call('ShutdownGuest', vm)
      .then(() => session.poll(() => isOff(machine, vm), deadline, POLL_MS))
      .catch(() => undefined);
    if (obeyed) return;
    if (obeyed === false && !force)
      throw new Error(
        'error shutting down virtual machine: the VM did not power off within the specified amount of time',
      );
  }
  await session.task('PowerOffVM_Task', vm).catch(failing('error shutting down virtual machine'));
}
