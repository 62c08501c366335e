import * as z from 'zod';
import { addressesIn, isIn } from '../../../src/addresses.js';
import { mostWorkers } from '../../../src/config/vsphere/types.js';
import { ExitCode, InstallerError, listed } from '../../../src/errors.js';
import type { PhpIpam } from '../../../src/ipam/phpipam.js';
import { type AddressesByLabel, Reservations } from '../../../src/ipam/reservations.js';
import type { ClusterState } from '../../../src/state/cluster-state.js';
import type { Pace } from '../../../src/wait.js';
import type { Services, Session } from '../declare.js';
import { balancerLabel, bootstrapLabel, byLabel, controlPlaneLabel, workerLabel } from './hosts.js';
import { phpIpamAt } from './reach.js';
import { dnsUpdatesOf, phpIpamOf, siteOf } from './site.js';
import { type Addressing, type NetworkValues, networkValueTypes } from './values.js';

export type Assigned = Pick<NetworkValues, 'addresses' | 'worker_addresses' | 'registries'>;

const assignedSchema = z.object(networkValueTypes).pick({ addresses: true, worker_addresses: true, registries: true });
const labels = (label: (index: number) => string, length: number): string[] =>
  Array.from({ length }, (_, index) => label(index));

export const recordedIn = async (state: ClusterState | undefined): Promise<Assigned | undefined> =>
  assignedSchema.safeParse((await state?.record('addresses'))?.outputs).data;

/** Until there are manifests nothing bears our marks, and the cluster's name stands in. */
export const infraIdOf = async ({ state, config }: Session): Promise<string> =>
  (await state.identity())?.infraId ?? config.name;

/** The labels of the machines that we find an address for. */
function labelsOf(services: Services, workers = services.config.compute.replicas): string[] {
  return [
    ...(siteOf(services).balancer.external ? [] : [balancerLabel]),
    bootstrapLabel,
    ...labels(controlPlaneLabel, services.config.controlPlane.replicas),
    ...labels(workerLabel, workers),
  ];
}

/** All that the settings give, which may be for more workers than there are. */
export function listedAddresses(services: Services): AddressesByLabel {
  const { addresses: source, balancer } = siteOf(services);
  const machines = labelsOf(services, mostWorkers);
  const inOrder = (): (string | undefined)[] => {
    if ('range' in source) return addressesIn(source.range, machines.length);
    if ('phpipam' in source) return [];
    const { balancer: ours, bootstrap, controlPlane, workers } = source.static;
    const masters = labels(controlPlaneLabel, services.config.controlPlane.replicas).map((_, at) => controlPlane[at]);
    return [...(balancer.external ? [] : [ours]), bootstrap, ...masters, ...workers.slice(0, mostWorkers)];
  };
  const pairs = [[balancerLabel, balancer.external], ...inOrder().map((address, index) => [machines[index], address])];
  return Object.fromEntries(pairs.filter(([, address]) => address));
}

function addressingOf({ config }: Services, given: AddressesByLabel): Addressing {
  const of = (label: string): string => {
    const address = given[label];
    if (address) return address;
    throw new InstallerError(ExitCode.config, `vsphere.addresses has no address for ${label}`);
  };
  const controlPlane = labels(controlPlaneLabel, config.controlPlane.replicas).map(of);
  return {
    addresses: { balancer: of(balancerLabel), bootstrap: of(bootstrapLabel), controlPlane },
    worker_addresses: labels(workerLabel, config.compute.replicas).map(of),
  };
}

const registriesOf = (services: Services): Assigned['registries'] => ({
  updatesDns: dnsUpdatesOf(services) !== undefined,
  ...(phpIpamOf(services) && { phpipamSubnet: phpIpamOf(services)?.subnetId }),
});

/** Without the settings that made them, records and reservations could not be found again. */
export async function refuseLosingTrack(session: Session): Promise<void> {
  const before = (await recordedIn(session.state))?.registries;
  const now = registriesOf(session);
  const lost = [
    before?.updatesDns && !now.updatesDns && (await session.state.record('cluster-records'))
      ? ['vsphere.dns is now external, and the cluster has records that we made']
      : [],
    before?.phpipamSubnet !== undefined && before.phpipamSubnet !== now.phpipamSubnet
      ? [`vsphere.addresses no longer names phpIPAM's subnet ${before.phpipamSubnet}, which has its addresses`]
      : [],
  ].flat();
  if (lost.length === 0) return;
  throw new InstallerError(ExitCode.config, listed('installer.yaml has changed:', lost), { next: 'Undo the change.' });
}

/** The stacks that put an address in a record or a machine. */
const users = ['cluster-records', 'node-records', 'bootstrap', 'load-balancers', 'cluster', 'workers'];

async function refuseShifts({ state }: Session, before: AddressesByLabel, now: AddressesByLabel): Promise<void> {
  const shifts = Object.entries(before)
    .filter(([label, address]) => now[label] !== address)
    .map(([label, address]) => `${label} has ${address}, and would ${now[label] ? `get ${now[label]}` : 'be dropped'}`);
  if (shifts.length === 0) return;
  const records = await Promise.all(users.map((stack) => state.record(stack)));
  // The task that stands in for our balancer has neither tags nor a machine.
  if (!records.some((record) => record?.tags || record?.external)) return;
  throw new InstallerError(ExitCode.config, listed('Addresses that are in use cannot change:', shifts), {
    next: 'Undo the change. For more workers, add addresses at the end of the list or the range.',
  });
}

/** phpIPAM gives out whatever it does not list. */
async function refuseUnsuitable(services: Services, ipam: PhpIpam): Promise<void> {
  const { gateway, nameservers, balancer } = siteOf(services);
  const { machineNetwork } = services.config;
  const [cidr, entries] = await Promise.all([ipam.cidr(), ipam.entries()]);
  const [base = '', length] = cidr.split('/');
  if (!isIn(base, machineNetwork) || Number(length) < Number(machineNetwork.split('/')[1]))
    throw new InstallerError(
      ExitCode.config,
      `${ipam.place} is ${cidr}, outside the machine network ${machineNetwork}`,
    );
  const unlisted = [...new Set([gateway, ...nameservers, balancer.external ?? gateway])].filter(
    (address) => isIn(address, cidr) && !entries.some(({ ip }) => ip === address),
  );
  if (unlisted.length === 0) return;
  throw new InstallerError(ExitCode.config, `${ipam.place} takes ${unlisted.join(', ')} for free`, {
    next: 'installer.yaml names them as in use. Add them to the subnet, or a machine may be given one.',
  });
}

type Take = (reservations: Reservations, machines: string[], recorded: AddressesByLabel) => Promise<AddressesByLabel>;

async function addressesBy(take: Take, session: Session): Promise<Assigned> {
  await refuseLosingTrack(session);
  const record = await recordedIn(session.state);
  const recorded = record ? byLabel(record) : {};
  const subnet = phpIpamOf(session);
  const machines = labelsOf(session);
  const given = listedAddresses(session);
  // Before anything is reserved. What phpIPAM has given once stays as it is.
  const expected = (label: string): string | undefined =>
    subnet && machines.includes(label) ? recorded[label] : given[label];
  const staying = [balancerLabel, ...machines].flatMap((label) => (expected(label) ? [[label, expected(label)]] : []));
  await refuseShifts(session, recorded, Object.fromEntries(staying));

  if (subnet) {
    const ipam = await phpIpamAt(session, subnet);
    await refuseUnsuitable(session, ipam);
    // The bootstrap machine's address may have been released, and is never needed again.
    const isOver = record && (await session.state.has('handed-over'));
    if (isOver) given[bootstrapLabel] = record.addresses.bootstrap;
    const needy = machines.filter((label) => !given[label]);
    Object.assign(given, await take(new Reservations(ipam, await infraIdOf(session)), needy, recorded));
  }
  return { ...addressingOf(session, given), registries: registriesOf(session) };
}

export const assignAddresses = (session: Session, pace: Pace): Promise<Assigned> =>
  addressesBy(async (reservations, machines, recorded) => {
    // A subnet that is too small is refused before it is drained.
    await reservations.foresee(machines, recorded);
    return reservations.reserve(machines, session.config.domain, recorded, pace);
  }, session);

/** What `assignAddresses` would give, with nothing reserved. */
export const foreseeAddresses = (session: Session): Promise<Assigned> =>
  addressesBy((reservations, machines, recorded) => reservations.foresee(machines, recorded), session);
