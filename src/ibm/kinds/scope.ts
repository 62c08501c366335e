import type { PowerVsFacts } from '../facts.js';
import { operators, ownNames } from '../names.js';
import type { DnsAddition } from '../private-zone.js';

/** What is known of a cluster. The infrastructure ID is enough; the rest narrows the search and adds proof. */
export interface Scope {
  infraId: string;
  resourceGroupId?: string | undefined;
  zone?: string | undefined;
  vpcRegion?: string | undefined;
  /** `<cluster name>.<base domain>` */
  domain?: string | undefined;
  dns?: { instanceCrn: string; zoneId?: string | undefined } | undefined;
  /** Only for a cluster that this installer has begun to build. */
  facts?: PowerVsFacts | undefined;
  /** The VPC and the gateway by name or ID. */
  borrowed?:
    | { workspaceGuid?: string | undefined; vpcName?: string | undefined; transitGateway?: string | undefined }
    | undefined;
  dnsAdditions?: readonly DnsAddition[] | undefined;
  /** The Terraform IDs in our states, and the IDs of the API keys that we minted. */
  stateIds?: ReadonlySet<string> | undefined;
  /** The value of our owner tag, if it is not the infrastructure ID. */
  owner?: string | undefined;
}

/** Fills in what the facts imply. */
export function completeScope(scope: Scope): Scope {
  const { facts, borrowed } = scope;
  const guid = facts && 'guid' in facts.workspace ? facts.workspace.guid : undefined;
  return {
    ...scope,
    zone: scope.zone || facts?.zone,
    vpcRegion: scope.vpcRegion || facts?.vpcRegion,
    domain: (scope.domain || facts?.domain)?.toLowerCase().replace(/\.$/, ''),
    dns: scope.dns ?? facts?.dns,
    borrowed: { ...borrowed, workspaceGuid: borrowed?.workspaceGuid || guid },
  };
}

export const dhcpNetworkName = (server: string): string => `DHCPSERVER${server}_Private`;

/** Tests for the whole names of a cluster's resources: ours, OpenShift's usual ones, and those in its assets. */
export function nameTests({ infraId: id, facts }: Scope) {
  const own = ownNames(id);
  // A name in the assets that lacks the ID is that of something borrowed.
  const oneOf =
    (...names: (string | undefined)[]) =>
    (name: string) =>
      name.includes(id) && names.includes(name);
  const around = (prefix: string, rest: RegExp) => (name: string) =>
    name.startsWith(prefix) && rest.test(name.slice(prefix.length));
  const either =
    (...tests: ((name: string) => boolean)[]) =>
    (name: string) =>
      tests.some((test) => test(name));
  const ingressPrefix = `kube-${id}-`;

  return {
    serviceId: oneOf(...operators.map(own.serviceId)),
    workspace: oneOf(`${id}-power-iaas`, facts && 'name' in facts.workspace ? facts.workspace.name : undefined),
    sshKey: oneOf(`${id}-key`, facts?.sshKeyName),
    image: oneOf(`rhcos-${id}`, facts?.imageName),
    network: oneOf(dhcpNetworkName(own.dhcp), dhcpNetworkName(id)),
    bootstrap: oneOf(own.bootstrapMachine),
    // A replacement has five random characters before its index.
    master: either(
      around(`${id}-master-`, /^([a-z0-9]{5}-)?\d+$/),
      oneOf(...(facts?.masters.map((master) => master.name) ?? [])),
    ),
    worker: around(`${id}-worker-`, /^[a-z0-9]{5}$/),
    // Kubernetes adds five characters, with no vowels, to the name of a MachineSet that the user added.
    ofMachineSet: around(`${id}-`, /^[a-z0-9][a-z0-9.-]*-[bcdfghjklmnpqrstvwxz24-9]{5}$/),
    vpc: oneOf(`vpc-${id}`, facts?.vpcName),
    subnet: either(
      around(`${id}-vpcsubnet-`, /^[a-z]{2}-[a-z]+-\d$/),
      oneOf(`vpc-subnet-${id}`, ...(facts?.subnetNames ?? [])),
    ),
    gateway: oneOf(own.gateway),
    connection: oneOf(own.vpcConnection, own.workspaceConnection),
    group: oneOf(own.publicApiGroup, own.privateApiGroup),
    apiBalancer: oneOf(
      `${id}-loadbalancer`,
      `${id}-loadbalancer-int`,
      facts?.publicBalancerName,
      facts?.privateBalancerName,
    ),
    // The Service's UID, cut where the name reaches 63 characters.
    ingressBalancer: around(ingressPrefix, new RegExp(`^[0-9a-f]{${Math.min(32, 63 - ingressPrefix.length)}}$`)),
    bootstrapStorage: oneOf(own.storage),
    registryStorage: oneOf(`${id}-image-registry`),
  };
}
