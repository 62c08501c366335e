/** Objects are given by inventory path, or by name or relative path within the datacenter. */
export interface ExistingDomain {
  datacenter: string;
  datastore: string;
  template: string;
  computeCluster?: string | undefined;
  network?: string | undefined;
  resourcePool?: string | undefined;
  folder?: string | undefined;
  /** The tags by which OpenShift knows a failure domain. */
  region?: string | undefined;
  zone?: string | undefined;
  tagIds?: readonly string[] | undefined;
}

export interface Server {
  host: string;
  port: number;
}

export interface ExistingAddresses {
  balancer?: string | undefined;
  bootstrap?: string | undefined;
  controlPlane: readonly string[];
  workers: readonly string[];
}

/** What an install-config and its settings say that the user's site already has. */
export interface ExistingSite {
  vcenter: Server & { user: string; password?: string | undefined };
  failureDomains: readonly ExistingDomain[];
  /** The cluster's, such as `demo.example.com`. */
  domain: string;
  machineNetwork: string;
  gateway: string;
  nameservers: readonly string[];
  /** Without it DNS is external, and the user has made the records. */
  dns?:
    | (Server & { zone: string; reverseZone?: string | undefined; keyName: string; keyAlgorithm: string })
    | undefined;
  /** The machines' addresses, unless phpIPAM gives them. */
  addresses?: ExistingAddresses | undefined;
  phpipam?: { url: string; app: string; subnetId: number } | undefined;
  /** The address of the user's own balancer. */
  userBalancer?: string | undefined;
  apiAllowedCidrs?: readonly string[] | undefined;
}
