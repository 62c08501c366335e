import type { VsphereRows } from '../vsphere/model.js';

/** The rows of an account. A row names its parent by ID, and is changed only through its table. */
export interface Row {
  id: string;
}
export interface Named extends Row {
  name: string;
  createdAt: string;
}
export interface Tagged extends Named {
  crn: string;
  tags: string[];
}
interface Grouped extends Tagged {
  resourceGroupId: string;
}

export interface ResourceGroup extends Named {
  isDefault: boolean;
}
export type Service = 'power-iaas' | 'cloud-object-storage' | 'internet-svcs' | 'dns-svcs';
/** A workspace, an object storage instance, or one of CIS or DNS Services. `id` is its GUID. */
export interface Instance extends Grouped {
  service: Service;
  /** A Power zone, or `global`. */
  location: string;
  state: 'provisioning' | 'active' | 'inactive' | 'failed' | 'pending_reclamation' | 'removed';
  lastOperation: 'create' | 'delete';
  /** A workspace's Power Edge Router. */
  router?: 'configuring' | 'active';
}
export interface ResourceKey extends Named {
  crn: string;
  instanceId: string;
  /** The role's CRN. */
  role: string | undefined;
  apiKey: string;
  hmac?: { accessKeyId: string; secretAccessKey: string };
}

/** `id` is `ServiceId-…`, and its IAM ID is `iam-<id>`. */
export interface ServiceId extends Tagged {
  description: string;
}
export interface ApiKey extends Named {
  iamId: string;
  description: string;
  value: string;
  storeValue: boolean;
}
export interface Attribute {
  name: string;
  value: string;
  operator: string;
}
export interface Policy extends Row {
  createdAt: string;
  iamId: string;
  description: string;
  /** Role CRNs. */
  roles: string[];
  attributes: Attribute[];
}

interface InWorkspace {
  /** The workspace's GUID. */
  workspaceId: string;
}
export interface SshKey extends Named, InWorkspace {
  publicKey: string;
  visibility: 'workspace' | 'account';
  description: string;
}
export interface Image extends Tagged, InWorkspace {
  state: 'queued' | 'active';
  storageType: string;
  source: { bucket: string; object: string; region: string };
}
export interface Job extends Named, InWorkspace {
  imageId: string;
  state: 'running' | 'completed' | 'failed';
  message: string;
}
export interface Network extends Tagged, InWorkspace {
  cidr: string;
  dnsServers: string[];
}
export interface DhcpServer extends Named, InWorkspace {
  networkId: string;
  status: 'BUILD' | 'ACTIVE' | 'ERROR' | 'DELETING';
  snat: boolean;
}
/** A machine's network interface. It can outlive the machine. */
export interface Port extends Row {
  networkId: string;
  machineId: string;
  /** The machine's name, which stays taken as long as the port exists. */
  name: string;
  mac: string;
  /** What the DHCP server will lease to it. The API shows it only in the lease. */
  address: string;
}
export interface Lease extends Row {
  networkId: string;
  mac: string;
  address: string;
}
export interface Machine extends Tagged, InWorkspace {
  status: 'BUILD' | 'ACTIVE' | 'ERROR' | 'DELETING';
  health: 'PENDING' | 'WARNING' | 'OK';
  imageId: string;
  networks: { networkId: string; mac: string; portId: string }[];
  /** Base64, as it was sent. */
  userData: string;
  keyName: string | undefined;
  memory: number;
  processors: number;
  procType: string;
  sysType: string;
  storageType: string;
}
export interface Volume extends Tagged, InWorkspace {
  size: number;
  diskType: string;
  shareable: boolean;
  /** A boot volume is deleted with its machine. */
  boot: boolean;
  machineIds: string[];
}

interface Regional extends Grouped {
  region: string;
}
export type VpcStatus = 'pending' | 'available' | 'failed' | 'deleting';
export interface Vpc extends Regional {
  status: VpcStatus;
  defaultSecurityGroupId: string;
}
export interface AddressPrefix extends Named {
  vpcId: string;
  zone: string;
  cidr: string;
  isDefault: boolean;
}
export interface Subnet extends Regional {
  status: VpcStatus;
  vpcId: string;
  zone: string;
  cidr: string;
  publicGatewayId?: string;
}
export interface PublicGateway extends Regional {
  vpcId: string;
  zone: string;
}
export interface SecurityGroup extends Regional {
  vpcId: string;
}
export interface Rule extends Named {
  groupId: string;
  direction: 'inbound' | 'outbound';
  protocol: 'any' | 'icmp_tcp_udp' | 'tcp' | 'udp' | 'icmp';
  portMin?: number;
  portMax?: number;
  type?: number;
  code?: number;
  /** An address, a CIDR block or a security group's ID. */
  remote: string;
  local: string;
}
export type ProvisioningStatus = 'create_pending' | 'active' | 'update_pending' | 'delete_pending' | 'failed';
export interface Balancer extends Regional {
  /** Stays `active` while a part changes; the API then shows `update_pending`. */
  status: ProvisioningStatus;
  vpcId: string;
  hostname: string;
  isPublic: boolean;
  subnetIds: string[];
  securityGroupIds: string[];
  privateIps: string[];
}
interface BalancerPart extends Row {
  createdAt: string;
  balancerId: string;
  status: ProvisioningStatus;
}
export interface Pool extends BalancerPart {
  name: string;
  algorithm: string;
  protocol: string;
  proxyProtocol: string;
  monitor: { type: string; delay: number; timeout: number; maxRetries: number; port?: number; urlPath?: string };
}
export interface Listener extends BalancerPart {
  port: number;
  protocol: string;
  defaultPoolId: string | undefined;
  idleTimeout: number;
  acceptProxyProtocol: boolean;
  connectionLimit: number;
}
export interface Member extends BalancerPart {
  poolId: string;
  address: string;
  port: number;
  weight: number;
  health: 'unknown' | 'ok' | 'faulted';
}

export interface ReservedAddress {
  subnetId: string;
  address: string;
}
export interface EndpointGateway extends Regional {
  state: 'pending' | 'stable' | 'failed' | 'deleting';
  vpcId: string;
  targetCrn: string;
  /** The name that the VPC resolves to the gateway's addresses. */
  host: string;
  securityGroupIds: string[];
  ips: (ReservedAddress & { id: string; name: string })[];
}

export interface Gateway extends Regional {
  status: VpcStatus;
  global: boolean;
}
export interface Connection extends Named {
  gatewayId: string;
  networkType: 'vpc' | 'power_virtual_server';
  networkCrn: string;
  status: 'pending' | 'attached' | 'failed' | 'deleting';
}

/** Public in a CIS instance, and private in one of DNS Services. */
export interface DnsZone extends Named {
  instanceId: string;
}
/** `name` is fully qualified, without a final dot. */
export interface DnsRecord extends Named {
  zoneId: string;
  type: string;
  content: string;
  ttl: number;
}

/** A VPC that a private zone answers. The API knows it by the VPC's ID, and `name` is the VPC's. */
export interface PermittedNetwork extends Named {
  zoneId: string;
  vpcId: string;
  vpcCrn: string;
  state: 'ACTIVE' | 'REMOVAL_IN_PROGRESS';
}
export interface Resolver extends Named {
  instanceId: string;
  vpcId: string;
  description: string;
  enabled: boolean;
  healthy: boolean;
  locations: (ReservedAddress & { id: string; enabled: boolean })[];
}

/** `id` is the bucket's name. */
export interface Bucket extends Named {
  instanceId: string;
  location: string;
  storageClass: string;
}
/** `id` is `<bucket>/<key>`, and `name` the key. */
export interface StoredObject extends Named {
  bucket: string;
  size: number;
  contentType: string;
  /** The MD5 of the body, which also names its file. */
  etag: string;
}
/** The name of a deleted bucket, which cannot be used again yet. */
export interface LockedName extends Row {
  instanceId: string;
}

export interface Setting extends Row {
  value: string;
}

export interface Rows extends VsphereRows {
  settings: Setting;
  /** Every tag that was ever attached: a tag outlives its resources. */
  tagNames: Row;
  resourceGroups: ResourceGroup;
  instances: Instance;
  resourceKeys: ResourceKey;
  serviceIds: ServiceId;
  apiKeys: ApiKey;
  policies: Policy;
  sshKeys: SshKey;
  images: Image;
  jobs: Job;
  networks: Network;
  dhcpServers: DhcpServer;
  ports: Port;
  leases: Lease;
  machines: Machine;
  volumes: Volume;
  vpcs: Vpc;
  addressPrefixes: AddressPrefix;
  subnets: Subnet;
  publicGateways: PublicGateway;
  securityGroups: SecurityGroup;
  rules: Rule;
  balancers: Balancer;
  pools: Pool;
  listeners: Listener;
  members: Member;
  endpointGateways: EndpointGateway;
  gateways: Gateway;
  connections: Connection;
  dnsZones: DnsZone;
  dnsRecords: DnsRecord;
  permittedNetworks: PermittedNetwork;
  resolvers: Resolver;
  buckets: Bucket;
  objects: StoredObject;
  lockedBucketNames: LockedName;
}
