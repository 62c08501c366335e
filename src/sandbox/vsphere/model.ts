import type { Row } from '../account/model.js';

/** A vCenter's inventory. An object's `id` is its managed object ID. */
interface Placed extends Row {
  name: string;
  /** Undefined for the root folder. */
  parentId: string | undefined;
}

export type EntityType =
  | 'Folder'
  | 'Datacenter'
  | 'ClusterComputeResource'
  | 'HostSystem'
  | 'ResourcePool'
  | 'Datastore'
  | 'StoragePod'
  | 'Network';
export type FolderKind = 'datacenter' | 'vm' | 'host' | 'datastore' | 'network';

export interface Allocation {
  reservation: number;
  expandableReservation: boolean;
  limit: number;
  shares: { shares: number; level: string };
}

/** Anything in the inventory but a machine. A cluster is the parent of its hosts and of its root pool, `Resources`. */
export interface Entity extends Placed {
  type: EntityType;
  /** What a folder holds. */
  holds?: FolderKind;
  /** A cluster's. Such a one can have no pool but its own. */
  withoutDrs?: boolean;
  /** A pool's. */
  allocation?: { cpuAllocation: Allocation; memoryAllocation: Allocation; scaleDescendantsShares: string };
}

interface DeviceBase {
  key: number;
  controllerKey?: number;
  unitNumber?: number;
}
export interface Disk extends DeviceBase {
  type: 'VirtualDisk';
  capacityKb: number;
  datastoreId: string;
  /** `[datastore] folder/name.vmdk` */
  fileName: string;
  uuid: string;
  thin: boolean;
  eagerlyScrub: boolean;
  /** Set if the disk is a CNS volume, which is then destroyed with the machine. */
  volumeId?: string;
}
export interface Nic extends DeviceBase {
  type: 'VirtualVmxnet3' | 'VirtualE1000' | 'VirtualE1000e';
  networkId: string;
  mac: string;
  startConnected: boolean;
}
export interface Controller extends DeviceBase {
  type: 'ParaVirtualSCSIController' | 'VirtualLsiLogicController' | 'VirtualLsiLogicSASController';
  busNumber: number;
}
export type Device = Disk | Nic | Controller;

/** Its parent is its folder. */
export interface VirtualMachine extends Placed {
  type: 'VirtualMachine';
  /** The BIOS UUID, which is Terraform's ID. */
  uuid: string;
  instanceUuid: string;
  createdAt: string;
  template: boolean;
  /** A clone is listed before it is complete, and has no `config` until then. */
  cloning: boolean;
  /** A template has none. */
  poolId: string | undefined;
  hostId: string;
  datastoreId: string;
  guestId: string;
  firmware: string;
  /** Such as `vmx-15`. */
  version: string;
  numCpus: number;
  coresPerSocket: number;
  memoryMb: number;
  annotation: string;
  /** `flags.diskUuidEnabled`, which the guest knows as `disk.EnableUUID`. */
  diskUuidEnabled: boolean;
  /** Settings that are kept and shown, and have no effect. */
  options?: { tools: object; flags: object; bootOptions: { efiSecureBootEnabled?: boolean } };
  extraConfig: Record<string, string>;
  devices: Device[];
  /** The operating system on its first disk. Only `coreos` reads Ignition. */
  system: 'coreos' | 'other';
  powerState: 'poweredOn' | 'poweredOff';
  /** When it was last told to power on. Undefined while it is off. */
  bootTime: string | undefined;
  /** What VMware Tools report. The simulated guest sets it, and powering off clears it. */
  guest: { hostName: string; ipAddress: string } | undefined;
  storagePolicyId?: string;
}

export interface Fault {
  /** Such as `DuplicateName`. */
  type: string;
  message: string;
  fields?: Record<string, unknown>;
}
export interface Reference {
  type: string;
  value: string;
}
export interface Task extends Row {
  /** Such as `CloneVM_Task`. */
  name: string;
  descriptionId: string;
  userName: string;
  entity: Reference;
  entityName: string;
  startedAt: string;
  state: 'running' | 'success' | 'error';
  /** The objects that no other task may change while this one runs. */
  busyIds: string[];
  /** The place that a clone will take. */
  reserves?: { parentId: string; name: string };
  /** A reference, or an object with a `_type`. */
  result?: object;
  fault?: Fault;
}

export interface TagCategory extends Row {
  name: string;
  description: string;
  cardinality: 'SINGLE' | 'MULTIPLE';
  /** Empty allows every type. */
  associableTypes: string[];
}
export interface Tag extends Row {
  name: string;
  description: string;
  categoryId: string;
}
/** `id` is `<tagId> <objectId>`. */
export interface TagAttachment extends Row {
  tagId: string;
  objectId: string;
}

export interface StoragePolicy extends Row {
  name: string;
  description: string;
}
/** A container volume. It is attached while a machine has a disk with its `volumeId`. */
export interface CnsVolume extends Row {
  name: string;
  /** The `cluster-id` of the CSI driver that made it, which is the infrastructure ID. */
  clusterId: string;
  datastoreId: string;
  capacityMb: number;
  storagePolicyId: string | undefined;
}

/** A `host:port` under which vCenter or phpIPAM answers. */
export interface ServerName extends Row {
  service: 'vcenter' | 'phpipam';
}
/** `id` is the user's name in lower case. The passwords of configs are kept only as salted hashes. */
export interface VcenterUser extends Row {
  salt: string;
  passwordHashes: string[];
}

/** `id` is the zone's name. Like every name here it is in lower case, with no final dot. */
export interface Zone extends Row {
  serial: number;
}
/** `id` is the key's name. */
export interface UpdateKey extends Row {
  algorithm: string;
}
/** One record. `id` is `<name> <type> <data>`. */
export interface ZoneRecord extends Row {
  zone: string;
  name: string;
  type: 'A' | 'PTR' | 'TXT' | 'CNAME';
  /** An address, a name, or the text. */
  data: string;
  ttl: number;
}

export interface IpamSubnet extends Row {
  cidr: string;
}
export interface IpamAddress extends Row {
  subnetId: string;
  ip: string;
  /** The other columns that were given, by the API's names, such as `hostname` and `description`. */
  fields: Record<string, string>;
}

/** A machine network as the user's site really has it. `id` is its CIDR. */
export interface SiteNetwork extends Row {
  gateway: string;
}
/** A balancer that the simulated user runs, and has set up as told. `id` is the cluster's domain. */
export interface UserBalancer extends Row {
  address: string;
}

export interface VsphereRows {
  entities: Entity;
  vms: VirtualMachine;
  tasks: Task;
  tagCategories: TagCategory;
  tags: Tag;
  tagAttachments: TagAttachment;
  storagePolicies: StoragePolicy;
  cnsVolumes: CnsVolume;
  serverNames: ServerName;
  vcenterUsers: VcenterUser;
  /** The `address:port` of each name server. All of them answer for every zone. */
  nameServers: Row;
  zones: Zone;
  updateKeys: UpdateKey;
  zoneRecords: ZoneRecord;
  /** The IDs of phpIPAM's API applications. */
  ipamApps: Row;
  ipamSubnets: IpamSubnet;
  ipamAddresses: IpamAddress;
  siteNetworks: SiteNetwork;
  userBalancers: UserBalancer;
}
