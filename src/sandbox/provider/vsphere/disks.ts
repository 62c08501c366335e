import { at, isUnknown, recordsOf, textAt, type Values } from '../values.js';
import type { Resource } from './api.js';
import { change, controllerOf, disksOf } from './devices.js';
import { ref, text, typed } from './soap.js';

const GIB = 2 ** 30;
const CONTROLLER_UNIT = 7;
const LAST_UNIT = 14;
const FIRST_NEW_KEY = -300;
// The labels that a plan gives to a disk that the configuration does not name.
const DELETED = '<deleted>';
const DETACHED = '<remove, keep disk>';
const ORPHANED = 'orphaned_disk_';

const byUnit = (a: Values, b: Values): number => Number(a.unit_number) - Number(b.unit_number);
const configured = (machine: Resource): Values[] => recordsOf(machine.state.disk).toSorted(byUnit);
const sizeOf = (device: Values): number => Math.ceil(Number(text(device, 'capacityInBytes')) / GIB);
const addressOf = (device: Values): string => `scsi:0:${text(device, 'unitNumber')}`;
const capacity = ({ size }: Values) => ({ capacityInKB: Number(size) * 2 ** 20, capacityInBytes: Number(size) * GIB });

function deviceOf(found: Values, { uuid }: Values): Values {
  const device = disksOf(found).find((disk) => text(disk, 'backing.uuid') === uuid);
  if (!device) throw new Error(`cannot find disk device: virtual disk with UUID ${uuid} not found`);
  return device;
}

function checkDisks(disks: Values[]): void {
  if (disks.length === 0) throw new Error('there must be at least one disk specified');
  for (const [index, disk] of disks.entries()) {
    const { label, unit_number: unit } = disk;
    const earlier = disks.slice(0, index);
    if (earlier.some((other) => other.label === label)) throw new Error(`disk: duplicate name ${label}`);
    if (earlier.some((other) => other.unit_number === unit))
      throw new Error(`disk: duplicate SCSI unit_number ${unit}`);
    if (Number(unit) > LAST_UNIT) throw new Error(`unit_number on disk "${label}" too high (${unit})`);
    if (!disk.size) throw new Error(`size for disk "${label}": required option not set`);
    if (disk.eagerly_scrub === true && disk.thin_provisioned === true) {
      throw new Error(`${label}: eagerly_scrub and thin_provisioned cannot both be set to true`);
    }
  }
  if (!disks.some((disk) => !disk.unit_number)) throw new Error('at least one disk must have a unit_number of 0');
}

/** Disks are matched by label alone. One whose label has changed is deleted, and a blank one takes its place. */
export function planDisks(machine: Resource): void {
  const [before, wanted] = [recordsOf(machine.prior?.disk), recordsOf(machine.state.disk)];
  checkDisks(wanted);
  if (!machine.prior) return;
  const kept = before.map((old) => {
    const disk = wanted.find(({ label }) => label === old.label);
    if (!disk) return { ...old, label: old.keep_on_remove ? DETACHED : DELETED };
    if (Number(old.size) > Number(disk.size)) {
      throw new Error(
        `virtual disk "${old.label}": virtual disks cannot be shrunk (old: ${old.size} new: ${disk.size})`,
      );
    }
    const identity = ['key', 'device_address', 'uuid', 'path', 'datastore_id'].map((name) => [name, old[name] ?? null]);
    return { ...disk, ...Object.fromEntries(identity) };
  });
  const added = wanted.filter(({ label }) => !before.some((old) => old.label === label));
  machine.set({
    disk: [...kept, ...added.map((disk) => ({ ...disk, key: 0, device_address: '', uuid: '', path: '' }))],
  });
}

export function checkSourceDisks(machine: Resource, source: Values): void {
  const [devices, disks] = [disksOf(source), configured(machine)];
  if (devices.length > disks.length) {
    const counts = `at least ${devices.length} to use this template (current: ${disks.length})`;
    throw new Error(`not enough disks in configuration - you need ${counts}`);
  }
  for (const [index, device] of devices.entries()) {
    const { label, size } = disks[index] ?? {};
    if (isUnknown(size) || Number(size) >= sizeOf(device)) continue;
    const rule = `must be at least the same size of source when cloning (expected: >= ${sizeOf(device)} GiB)`;
    throw new Error(`disk.${index}: disk name ${label} ${rule}`);
  }
}

function newBacking(machine: Resource, disk: Values, datastoreName: string): object {
  return typed('VirtualDiskFlatVer2BackingInfo', {
    fileName: `[${datastoreName}]`,
    datastore: ref('Datastore', machine.text('datastore_id')),
    diskMode: 'persistent',
    thinProvisioned: Boolean(disk.thin_provisioned),
    eagerlyScrub: Boolean(disk.eagerly_scrub),
  });
}

/** The clone itself converts each disk to the configured provisioning. */
export const diskLocators = (machine: Resource, source: Values, datastoreName: string): object[] =>
  disksOf(source).map((device, index) => ({
    diskId: text(device, 'key'),
    datastore: ref('Datastore', machine.text('datastore_id')),
    diskBackingInfo: newBacking(machine, configured(machine)[index] ?? {}, datastoreName),
  }));

/** Pairs a clone's disks with the configured ones, in the order of their units. */
export function adoptClonedDisks(machine: Resource, found: Values): void {
  const uuids = disksOf(found).map((device) => text(device, 'backing.uuid'));
  machine.set({ disk: configured(machine).map((disk, index) => ({ ...disk, uuid: uuids[index] ?? '' })) });
}

function addition(machine: Resource, found: Values, disk: Values, datastoreName: string): object {
  const unit = Number(disk.unit_number);
  const device = typed('VirtualDisk', {
    key: FIRST_NEW_KEY - unit,
    backing: newBacking(machine, disk, datastoreName),
    controllerKey: text(controllerOf(found), 'key'),
    unitNumber: unit < CONTROLLER_UNIT ? unit : unit + 1,
    ...capacity(disk),
  });
  return change('add', device, 'create');
}

export function diskChanges(machine: Resource, found: Values, datastoreName: string): object[] {
  return recordsOf(machine.state.disk).flatMap((disk) => {
    if (!disk.uuid) return addition(machine, found, disk, datastoreName);
    const device = deviceOf(found, disk);
    if (disk.label === DETACHED) return change('remove', device);
    if (disk.label === DELETED) return change('remove', device, 'destroy');
    const old = recordsOf(machine.prior?.disk).find(({ uuid }) => uuid === disk.uuid) ?? disk;
    for (const name of ['thin_provisioned', 'eagerly_scrub']) {
      if (old[name] === disk[name]) continue;
      throw new Error(`cannot change the value of "${name}" - (old: ${old[name]} newValue: ${disk[name]})`);
    }
    if (old.unit_number !== disk.unit_number)
      throw new Error("The sandbox's provider does not implement moving a disk");
    return disk.size === sizeOf(device) ? [] : change('edit', { ...device, ...capacity(disk) });
  });
}

/** Only the disks that state knows are spared. One attached since the last refresh goes with the machine. */
export const detachments = (machine: Resource, found: Values): object[] =>
  recordsOf(machine.state.disk)
    .filter((disk) => disk.keep_on_remove)
    .map((disk) => change('remove', deviceOf(found, disk)));

function describe(device: Values): Values {
  const unit = Number(text(device, 'unitNumber'));
  return {
    key: Number(text(device, 'key')),
    device_address: addressOf(device),
    unit_number: unit > CONTROLLER_UNIT ? unit - 1 : unit,
    uuid: text(device, 'backing.uuid'),
    path: text(device, 'backing.fileName').replace(/^\[.*?\] /, ''),
    datastore_id: text(device, 'backing.datastore'),
    size: sizeOf(device),
    thin_provisioned: text(device, 'backing.thinProvisioned') === 'true',
    eagerly_scrub: text(device, 'backing.eagerlyScrub') === 'true',
  };
}

/** A disk that another has attached is an orphan, which is kept when it is removed. */
export function readDisks(machine: Resource, found: Values): void {
  const known = recordsOf(machine.state.disk).filter((disk) => !textAt(disk, 'label').startsWith(ORPHANED));
  let orphans = 0;
  const disks = disksOf(found)
    .map(describe)
    .map((read) => {
      const own = known.find((disk) => (disk.uuid ? disk.uuid === read.uuid : disk.unit_number === read.unit_number));
      const disk = own ?? { label: `${ORPHANED}${orphans++}`, keep_on_remove: true };
      return { ...machine.defaults('disk'), ...disk, ...read };
    });
  machine.set({ disk: disks });
}

/** An import labels each disk as vCenter does, such as "Hard disk 1". */
export const importedDisks = (machine: Resource, found: Values): Values[] =>
  disksOf(found).map((device, index) => {
    const label = text(at(device, 'deviceInfo'), 'label');
    return {
      ...machine.defaults('disk'),
      uuid: text(device, 'backing.uuid'),
      label: label || `disk${index}`,
      keep_on_remove: !label,
    };
  });
