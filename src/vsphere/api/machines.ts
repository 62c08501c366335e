import * as z from 'zod';
import type { Pace } from '../../wait.js';
import { type Entity, entityShape } from './inventory.js';
import { read, readAll } from './properties.js';
import type { Soap } from './soap.js';
import type { Task, Tasks } from './tasks.js';
import { count, element, flag, listOf, many, type Ref, ref, refs, text, toXml, typed } from './xml.js';

export interface Machine extends Entity {
  /** The BIOS UUID. A clone that is under way has none yet. */
  uuid: string | undefined;
  createdAt: string | undefined;
  /** The name that it had when it was made, or when its files were last moved. */
  nameOfFiles: string | undefined;
  powerState: string | undefined;
  connectionState: string | undefined;
  /** The unfinished ones. A clone is a task of its source. */
  tasks: Task[];
}

export interface Clone {
  sourceId: string;
  name: string;
  folderId: string;
  poolId: string;
  datastoreId: string;
}

export interface Settings {
  annotation: string;
  /** It may hold Ignition, so it must never be shown. Values that are read keep their XML escapes. */
  extraConfig: Record<string, string>;
}

const device = z
  .object({
    '@xsi:type': z.string(),
    key: count,
    backing: element({ thinProvisioned: flag.default(false), eagerlyScrub: flag.default(false) }),
    controllerKey: count.optional(),
    unitNumber: count.optional(),
    capacityInKB: count.default(0),
    /** Set for a disk that has a life of its own, as a container volume does. */
    vDiskId: z.unknown().optional(),
  })
  .transform(({ '@xsi:type': type, ...rest }) => ({ type, ...rest }));
export type Device = z.infer<typeof device>;

export const disksIn = (devices: Device[]): Device[] =>
  devices.filter(({ type }) => type === 'VirtualDisk').sort((a, b) => a.key - b.key);

export const machineRef = (id: string): Ref => ({ type: 'VirtualMachine', id });

export function machinesClient(soap: Soap, tasks: Tasks) {
  const search = (method: string, question: Record<string, unknown>) =>
    soap.run(({ call, content }) => call(content.searchIndex, method, question, many(ref)));

  return {
    /** A replica or a restored backup can share its original's. */
    withUuid: (uuid: string) => search('FindAllByUuid', { uuid, vmSearch: true, instanceUuid: false }),
    withAddress: (ip: string) => search('FindAllByIp', { ip, vmSearch: true }),

    /** Leaves out those that are gone. */
    async read(machines: Ref[]): Promise<Machine[]> {
      const all = await readAll(soap, machines, {
        ...entityShape,
        'config.uuid': text.optional(),
        'config.createDate': text.optional(),
        'config.files.vmPathName': text.optional(),
        'runtime.powerState': text.optional(),
        'runtime.connectionState': text.optional(),
        recentTask: refs,
      });
      const unfinished = await tasks.unfinished(all.flatMap(({ recentTask }) => recentTask));
      return all.map(({ type, id, name, parent, recentTask, ...machine }) => ({
        ...{ type, id, name, parent },
        uuid: machine['config.uuid'],
        createdAt: machine['config.createDate'],
        nameOfFiles: machine['config.files.vmPathName']?.match(/([^/]+)\.vmx$/)?.[1],
        powerState: machine['runtime.powerState'],
        connectionState: machine['runtime.connectionState'],
        tasks: unfinished.filter((task) => recentTask.some((recent) => recent.id === task.id)),
      }));
    },

    /** Nothing if the machine is gone, or has no config that vCenter can read. */
    async hardware(machine: Ref) {
      const config = await read(soap, machine, {
        'config.uuid': text.optional(),
        'config.template': flag.default(false),
        'config.guestId': text.default(''),
        'config.version': text.default(''),
        'config.firmware': text.default('bios'),
        'config.bootOptions.efiSecureBootEnabled': flag.default(false),
        'config.hardware.device': listOf('VirtualDevice', device),
      });
      if (!config?.['config.uuid']) return undefined;
      return {
        uuid: config['config.uuid'],
        isTemplate: config['config.template'],
        guestId: config['config.guestId'],
        version: config['config.version'],
        firmware: config['config.firmware'],
        secureBoot: config['config.bootOptions.efiSecureBootEnabled'],
        devices: config['config.hardware.device'],
      };
    },

    async settings(machine: Ref): Promise<Settings | undefined> {
      const config = await read(soap, machine, {
        'config.annotation': text.default(''),
        'config.extraConfig': listOf('OptionValue', z.object({ key: text, value: text.default('') })),
      });
      const extraConfig = Object.fromEntries(
        config?.['config.extraConfig'].map(({ key, value }) => [key, value]) ?? [],
      );
      return config && { annotation: config['config.annotation'], extraConfig };
    },

    /** What VMware Tools report. */
    async guests(machines: Ref[]) {
      const nic = element({ network: text.optional(), ipAddress: many(text) });
      const shape = { name: text, 'runtime.powerState': text, 'guest.net': listOf('GuestNicInfo', nic) };
      const all = await readAll(soap, machines, shape);
      return all.map((each) => ({ name: each.name, powerState: each['runtime.powerState'], nics: each['guest.net'] }));
    },

    /** A repeat cannot make a second machine: it fails with `DuplicateName`. */
    async clone({ sourceId, name, folderId, poolId, datastoreId }: Clone, pace: Pace) {
      const spec = {
        location: {
          datastore: toXml({ type: 'Datastore', id: datastoreId }),
          pool: toXml({ type: 'ResourcePool', id: poolId }),
        },
        template: false,
        powerOn: false,
      };
      const args = { folder: toXml({ type: 'Folder', id: folderId }), name, spec };
      await tasks.run(`the clone ${name}`, [machineRef(sourceId), 'CloneVM_Task', args], { pace });
    },

    async configure(machine: Entity, { annotation, extraConfig }: Settings): Promise<void> {
      const options = Object.entries(extraConfig).map(([key, value]) =>
        typed('OptionValue', { key, value: typed('xsd:string', { '#text': value }) }),
      );
      const spec = { annotation, extraConfig: options };
      await tasks.run(`the configuration of ${machine.name}`, [machine, 'ReconfigVM_Task', { spec }]);
    },

    async powerOff(machine: Entity): Promise<void> {
      await tasks.run(`powering off ${machine.name}`, [machine, 'PowerOffVM_Task', {}]);
    },

    /** With no `fileOperation`, their files stay. */
    async detach(machine: Entity, disks: Device[]): Promise<void> {
      const deviceChange = disks.map(({ key, controllerKey, unitNumber, capacityInKB }) =>
        typed('VirtualDeviceConfigSpec', {
          operation: 'remove',
          device: typed('VirtualDisk', { key, controllerKey, unitNumber, capacityInKB }),
        }),
      );
      await tasks.run(`detaching disks from ${machine.name}`, [machine, 'ReconfigVM_Task', { spec: { deviceChange } }]);
    },
  };
}
