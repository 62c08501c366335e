import * as z from 'zod';
import { listOf, path, Rest } from './rest.js';
import type { Session } from './session.js';

/** A machine does not inherit its image's tier. The default, tier3, gives etcd 3 IOPS a GB where this gives 10. */
export const storageType = 'tier1';

const text = z.string();
const maybe = text.nullish().transform((value) => value || undefined);

const machine = z.object({
  pvmInstanceID: text,
  serverName: text,
  status: text,
  taskState: maybe,
  crn: maybe,
  imageID: maybe,
  creationDate: maybe,
  fault: z.object({ message: maybe }).nullish(),
  networks: listOf(z.object({ networkID: maybe, networkName: maybe, macAddress: maybe })),
});
const dhcpServer = z.object({ id: text, status: text, network: z.object({ id: maybe, name: maybe }).nullish() });
const leases = z.object({ leases: listOf(z.object({ instanceIP: text, instanceMacAddress: text })) });
const network = z.object({ networkID: text, name: text, crn: maybe });
const port = z.object({ id: text, instance: z.object({ instanceID: maybe }).nullish() });
const image = z.object({ imageID: text, name: text, state: text, crn: maybe, creationDate: maybe });
const job = z.object({
  id: text,
  operation: z.object({ id: maybe }),
  resources: z.object({ output: listOf(z.object({ name: maybe })) }).nullish(),
  status: z.object({ state: text, message: maybe }),
});
const volume = z.object({
  volumeID: text,
  name: text,
  state: maybe,
  crn: maybe,
  // Only a machine's own list of volumes has `bootVolume`.
  bootable: z.boolean().nullish(),
  lastUpdateDate: maybe,
  pvmInstanceIDs: listOf(text),
});
const sshKey = z.object({ id: text, name: text, visibility: maybe, primaryWorkspace: z.boolean().nullish() });
const details = z.object({ details: z.object({ powerEdgeRouter: z.object({ state: text }).nullish() }) });

export type Machine = z.infer<typeof machine>;
export type DhcpServer = z.infer<typeof dhcpServer>;
export type Network = z.infer<typeof network>;
export type Image = z.infer<typeof image>;
export type Job = z.infer<typeof job>;
export type Volume = z.infer<typeof volume>;
export type SshKey = z.infer<typeof sshKey>;

export const isRunning = (job: Job | undefined): boolean =>
  job !== undefined && job.status.state !== 'completed' && job.status.state !== 'failed';

export interface WorkspaceRef {
  guid: string;
  zone: string;
}

export type PowerClient = ReturnType<typeof powerClient>;

export function powerClient(session: Session, { guid, zone }: WorkspaceRef) {
  const region = zone.replace(/-?\d+$/, '');
  const url = session.endpoint('IBMCLOUD_PI_API_ENDPOINT', `https://${region}.power-iaas.cloud.ibm.com`);
  const rest = new Rest(session, 'Power VS', url, async () => ({
    headers: { CRN: `crn:v1:bluemix:public:power-iaas:${zone}:a/${await session.accountId()}:${guid}::` },
  }));
  const base = path`/pcloud/v1/cloud-instances/${guid}`;

  function collection<T>(at: string, key: string | undefined, item: z.ZodType<T>) {
    const all = key ? z.object({ [key]: listOf(item) }).transform((body) => body[key] ?? []) : listOf(item);
    return {
      list: (): Promise<T[]> => rest.get(at, all),
      get: (id: string) => rest.find(at + path`/${id}`, item),
      delete: (id: string) => rest.delete(at + path`/${id}`),
    };
  }
  const machines = collection(`${base}/pvm-instances`, 'pvmInstances', machine);

  return {
    machines,
    dhcpServers: collection(`${base}/services/dhcp`, undefined, dhcpServer),
    networks: collection(`${base}/networks`, 'networks', network),
    images: collection(`${base}/images`, 'images', image),
    volumes: collection(`${base}/volumes`, 'volumes', volume),
    sshKeys: collection('/v1/ssh-keys', 'sshKeys', sshKey),
    ports: (networkId: string) => collection(path`/v1/networks/${networkId}/network-interfaces`, 'interfaces', port),
    lastImport: () => rest.find(`${base}/cos-images`, job),
    /** From a public bucket. Gives the job's ID. */
    async importImage(imageName: string, source: { bucket: string; object: string; region: string }): Promise<string> {
      const { bucket: bucketName, object: imageFilename, region } = source;
      const body = { imageName, bucketName, imageFilename, region, bucketAccess: 'public', storageType };
      return (await rest.send('POST', `${base}/cos-images`, z.object({ id: text }), { body })).id;
    },
    job: (id: string) => rest.find(base + path`/jobs/${id}`, job),
    deleteJob: (id: string) => rest.delete(base + path`/jobs/${id}`),

    /** The list of networks leaves this out. */
    cidrOf: async (networkId: string) =>
      (await rest.find(base + path`/networks/${networkId}`, z.object({ cidr: maybe })))?.cidr,
    machineNames: async () => (await machines.list()).map((each) => each.serverName),
    /** `active` once networks can be made. Nothing if the workspace reports no Power Edge Router. */
    routerState: async () => (await rest.get(path`/v1/workspaces/${guid}`, details)).details.powerEdgeRouter?.state,
    async leases(dhcpId: string): Promise<{ address: string; mac: string }[]> {
      const server = await rest.get(base + path`/services/dhcp/${dhcpId}`, leases);
      return server.leases.map((lease) => ({ address: lease.instanceIP, mac: lease.instanceMacAddress.toLowerCase() }));
    },
  };
}
