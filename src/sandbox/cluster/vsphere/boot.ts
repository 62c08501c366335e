import { messageOf } from '../../../errors.js';
import type { Tables } from '../../account/operations.js';
import type { VirtualMachine } from '../../vsphere/model.js';
import { join, type Membership, newCluster, tryToBoot } from '../boot.js';
import { BootFailure, type Ignition } from '../ignition.js';
import { identityOf } from './addressing.js';
import { describe } from './blueprint.js';
import { configIn } from './guestinfo.js';
import { haproxyConfigOf } from './haproxy-unit.js';
import type { Simulation } from './simulation.js';

const bootSeconds = 30;

interface FirstBoot {
  bootTime: string | undefined;
  config: Ignition;
  address: string;
  hostName: string;
}

/** Takes each machine through Ignition, once: what its guestinfo says later changes nothing. */
export class Booter {
  /** By machine, for those that still wait for the machine config server. */
  private readonly waiting = new Map<string, FirstBoot>();

  constructor(private readonly simulation: Simulation) {}

  async bootMachines(): Promise<void> {
    const { simulation } = this;
    const { vms } = simulation.account.tables;
    simulation.forgetAllBut(vms);
    for (const { id } of simulation.systems.all()) if (!vms.get(id)) simulation.systems.delete(id);
    for (const vm of vms.where({ powerState: 'poweredOn' })) {
      if (vm.guest || Date.now() - Date.parse(vm.bootTime ?? '') < simulation.ms(bootSeconds)) continue;
      if (!simulation.systems.get(vm.id)) await tryToBoot(simulation, vm, () => this.firstBoot(vm));
      const system = simulation.systems.get(vm.id);
      if (!system || !simulation.isOn(vm.id)) continue;
      vms.update(vm.id, { guest: { hostName: system.hostName, ipAddress: system.address } });
      const conflict = simulation.network.conflictAt(system.address);
      if (conflict) simulation.note(vm.name, `unreachable: ${conflict}`);
    }
  }

  private async firstBoot(vm: VirtualMachine): Promise<void> {
    const { simulation } = this;
    const { id, name } = vm;
    const earlier = this.waiting.get(id);
    const boot =
      earlier && earlier.bootTime === vm.bootTime ? earlier : await readMachine(simulation.account.tables, vm);
    this.waiting.set(id, boot);
    const { config, address, hostName } = boot;
    const membership = await this.membershipOf(id, boot);
    this.waiting.delete(id);
    if (membership) simulation.guests.put({ id, name: hostName, address, ...membership });
    simulation.note(name, `booted ${membership ? `as ${membership.role} ` : ''}at ${address}`);
    const haproxy = await haproxyConfigOf(config).catch((error: unknown) => {
      simulation.note(name, `HAProxy does not start: ${messageOf(error)}`);
      return undefined;
    });
    simulation.systems.put({ id, address, hostName, haproxy });
  }

  private async membershipOf(id: string, { config, address }: FirstBoot): Promise<Membership | undefined> {
    const { simulation } = this;
    const [pointer] = config.ignition.config.merge;
    if (pointer) {
      const [holder] = simulation.network.holdersOf(address);
      if (holder) throw new Error(`${holder} already has its address, ${address}`);
      return join(simulation, (host, port) => simulation.network.connect(address, host, port), pointer.source, config);
    }
    if (!config.systemd.units.some(({ name }) => name === 'bootkube.service')) return undefined;
    simulation.clusters.put(await newCluster(simulation, id, config, describe));
    return { clusterId: id, role: 'bootstrap' };
  }
}

async function readMachine(tables: Tables, vm: VirtualMachine): Promise<FirstBoot> {
  const { system, firmware, devices, extraConfig, bootTime } = vm;
  if (system !== 'coreos') throw new BootFailure('its disk does not come from a CoreOS template');
  const firmwares = tables.vms.where({ template: true, system }).map((template) => template.firmware);
  if (firmwares.length > 0 && !firmwares.includes(firmware)) {
    throw new BootFailure(`its firmware is ${firmware}, and its template's is ${firmwares[0]}`);
  }
  if (!devices.some((device) => 'mac' in device && device.startConnected)) {
    throw new BootFailure('it has no connected network adapter');
  }
  const config = await configIn(extraConfig);
  return { bootTime, config, ...(await identityOf(tables, extraConfig, config)) };
}
