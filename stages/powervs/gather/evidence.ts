import type { Installation } from '../../../src/engine/installation.js';
import { readValues } from '../../../src/engine/values.js';
import { type CommonEvidence, readerInto } from '../../../src/gather/findings.js';
import type { Rule, VpcClient } from '../../../src/ibm/api/vpc.js';
import type { IbmCloud } from '../../../src/ibm/cloud.js';
import { recordsNamed } from '../../../src/ibm/kinds/dns-services.js';
import { sourceOfPointer } from '../../../src/openshift/ignition.js';
import { earlyExpiry } from '../../../src/openshift/renewal.js';
import type { Session } from '../declare.js';
import type { Cluster, Values } from '../values.js';

export type Subject = Pick<Session, 'assets' | 'ibm'> & Pick<Installation, 'state' | 'platform'>;

export interface MachineState {
  name: string;
  status: string;
  fault?: string | undefined;
  macs: string[];
}

export interface BalancerState {
  id: string;
  name: string;
  status: string;
  hostname?: string | undefined;
  groupIds: string[];
  rules: Rule[];
  listeners: { port: number; pool?: string | undefined }[];
  pools: { name: string; members: { address?: string | undefined; port: number; health?: string | undefined }[] }[];
}

/** What the cloud has now. */
export interface Evidence extends CommonEvidence {
  machines?: MachineState[];
  leases?: { address: string; mac: string }[];
  balancers?: BalancerState[];
  records?: { name: string; content: string }[];
  connections?: { gateway: string; network: 'VPC' | 'workspace'; status: string }[];
  urlHasExpired?: boolean;
}

const wanted = ['cluster', 'workspace_guid', 'workspace_crn', 'vpc_id', 'dhcp_id', 'bootstrap_pointer'] as const;
export type Known = Partial<Pick<Values, (typeof wanted)[number]>>;

export const knownValues = (subject: Subject): Promise<Known> => readValues(subject, wanted, { lastKnown: true });

export async function collectEvidence({ ibm, assets }: Subject, cluster: Cluster, known: Known): Promise<Evidence> {
  const { workspace_guid: guid, dhcp_id: dhcpId, bootstrap_pointer: pointer } = known;
  const evidence: Evidence = { unreadable: [] };
  const power = async () => (guid ? (await ibm()).power({ guid, zone: cluster.zone }) : undefined);
  const read = readerInto(evidence);

  await Promise.all([
    read('machines', async () =>
      (await (await power())?.machines.list())
        ?.filter(({ serverName }) => serverName.startsWith(`${cluster.infraId}-`))
        .map(({ serverName: name, status, fault, networks }) => {
          const macs = networks.flatMap(({ macAddress }) => macAddress?.toLowerCase() ?? []);
          return { name, status, fault: fault?.message, macs };
        }),
    ),
    read('leases', async () => (dhcpId ? (await power())?.leases(dhcpId) : undefined)),
    read('balancers', async () => balancersOf((await ibm()).vpc(cluster.vpcRegion), cluster)),
    read('records', async () => recordsOf(await ibm(), cluster)),
    read('connections', async () => connectionsOf(await ibm(), cluster, known)),
    read('certificatesExpire', async () => {
      const ignition = await assets.ignition();
      return ignition && earlyExpiry(ignition);
    }),
    read('urlHasExpired', async () => {
      const answer = pointer
        ? (await ibm()).storage(cluster.cosRegion).hasExpired(sourceOfPointer(pointer))
        : undefined;
      // A disconnected cluster's URL names a host that may be out of reach from here.
      return answer?.catch(() => undefined);
    }),
  ]);
  return evidence;
}

async function balancersOf(vpc: VpcClient, cluster: Cluster): Promise<BalancerState[]> {
  const names = [cluster.publicBalancerName, cluster.privateBalancerName];
  const ours = (await vpc.balancers.list()).filter(({ name }) => names.includes(name));
  return Promise.all(
    ours.map(async ({ id, name, hostname, provisioning_status: status, security_groups: groups }) => {
      const groupIds = groups.map((group) => group.id);
      const rules = (await Promise.all(groupIds.map((groupId) => vpc.rules(groupId).list()))).flat();
      const listeners = (await vpc.listeners(id).list()).map(({ port, default_pool: pool }) => ({
        port,
        pool: pool?.name,
      }));
      const pools = await Promise.all(
        (await vpc.pools(id).list()).map(async (pool) => {
          const members = await vpc.members(id, pool.id).list();
          return { name: pool.name, members: members.map(({ target, port, health }) => ({ ...target, port, health })) };
        }),
      );
      return { id, name, status, hostname, groupIds, rules, listeners, pools };
    }),
  );
}

async function recordsOf(cloud: IbmCloud, { dns, domain }: Cluster): Promise<Evidence['records']> {
  const found = await recordsNamed(cloud, dns, [`api.${domain}`, `api-int.${domain}`]);
  return found.map(({ name, content }) => ({ name, content }));
}

/** Found by what they connect, since the gateway may be the user's. */
async function connectionsOf(cloud: IbmCloud, cluster: Cluster, known: Known): Promise<Evidence['connections']> {
  if (!known.vpc_id || !known.workspace_crn) return undefined;
  const vpc = await cloud.vpc(cluster.vpcRegion).vpcs.get(known.vpc_id);
  const networks = new Map<string, 'VPC' | 'workspace'>([[known.workspace_crn, 'workspace']]);
  if (vpc) networks.set(vpc.crn, 'VPC');
  const found = await Promise.all(
    (await cloud.transit.gateways.list()).map(async ({ id, name: gateway }) =>
      (await cloud.transit.connections(id).list()).flatMap(({ network_id: crn = '', status }) => {
        const network = networks.get(crn);
        return network ? [{ gateway, network, status }] : [];
      }),
    ),
  );
  return found.flat();
}

/** The address that a machine has leased. */
export function addressOf({ machines, leases }: Evidence, name: string): string | undefined {
  const macs = machines?.find((machine) => machine.name === name)?.macs;
  return leases?.find(({ mac }) => macs?.includes(mac))?.address;
}
