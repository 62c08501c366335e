import type { Look } from '../../engine/look.js';
import { ExitCode, InstallerError } from '../../errors.js';
import { carriesTraffic } from '../borrowed.js';
import { parseCrn } from '../crn.js';
import { ownNames } from '../names.js';
import { type Account, emptyIfShut } from './account.js';
import type { Cluster } from './ownership.js';
import { flatMapAll, isRefusal } from './row.js';

const inVpc = /^(.+)-(?:loadbalancer(?:-int)?|sg-api-(?:private|public))$/;
const inWorkspace = /^DHCPSERVER(.+?)(?:-network)?_Private$|^(.+?)-(?:master-(?:[a-z0-9]{5}-)?\d+|worker-[a-z0-9]{5})$/;
const ownDhcp = /^DHCPSERVER(.+-[a-z0-9]{5})-network_Private$/;

const idsIn = (names: string[], pattern: RegExp): string[] =>
  names.flatMap((name) => pattern.exec(name)?.slice(1).find(Boolean) ?? []);

/** The infrastructure IDs of the clusters in a VPC or workspace. A guess by name, used only to keep things. */
export async function allClustersIn(account: Account, look: Look, crn: string): Promise<string[]> {
  const { service, id, instance } = parseCrn(crn);
  const ids =
    service === 'is'
      ? [...idsIn(await namesInVpc(account, look, id), inVpc), ...(await onTheirWayTo(account, look, crn))]
      : idsIn(await namesInWorkspace(account, look, instance), inWorkspace);
  return [...new Set(ids)];
}

/** Those other than this cluster. */
export async function clustersIn(cluster: Cluster, account: Account, look: Look, crn: string): Promise<string[]> {
  return (await allClustersIn(account, look, crn)).filter((each) => each !== cluster.scope.infraId);
}

/**
 * A cluster that borrows a VPC adds nothing to it in its `network` stage. It has a DHCP server in a workspace that a
 * gateway joins to the VPC, and nothing that places it elsewhere.
 */
async function onTheirWayTo(account: Account, look: Look, vpcCrn: string): Promise<string[]> {
  const [gateways, groups] = await Promise.all([account.gateways(look), account.regional(look, 'groups')]);
  const connections = await flatMapAll(gateways, async (gateway) =>
    (await account.connections(look, gateway.id).catch(emptyIfShut)).map((each) => ({ ...each, gateway })),
  );
  const live = connections.filter(carriesTraffic);
  const toVpc = live.filter((each) => each.network_id === vpcCrn);
  const leadsHere = (gateway: object): boolean => toVpc.some((each) => each.gateway === gateway);
  const names = await flatMapAll(live, async ({ gateway, network_type, network_id }) =>
    network_type === 'power_virtual_server' && network_id && leadsHere(gateway)
      ? namesInWorkspace(account, look, parseCrn(network_id).instance).catch(emptyIfShut)
      : [],
  );
  const placing = [
    ...gateways.filter((each) => !leadsHere(each)),
    ...connections.filter((each) => each.network_id !== vpcCrn),
    ...groups,
  ].map(({ name }) => name);
  return idsIn(names, ownDhcp).filter((id) => {
    const { gateway, vpcConnection, privateApiGroup } = ownNames(id);
    return ![gateway, vpcConnection, privateApiGroup].some((name) => placing.includes(name));
  });
}

async function namesInVpc(account: Account, look: Look, vpcId: string): Promise<string[]> {
  const [subnets, groups, balancers] = await Promise.all([
    account.regional(look, 'subnets'),
    account.regional(look, 'groups'),
    account.regional(look, 'balancers'),
  ]);
  const inside = new Set(subnets.filter((subnet) => subnet.vpc.id === vpcId).map((subnet) => subnet.id));
  return [
    ...groups.filter((group) => group.vpc.id === vpcId),
    ...balancers.filter((balancer) => balancer.subnets.some((subnet) => inside.has(subnet.id))),
  ].map((each) => each.name);
}

async function namesInWorkspace(account: Account, look: Look, guid: string): Promise<string[]> {
  const workspace = (await account.instances(look, 'power-iaas')).find((each) => each.guid === guid);
  if (!workspace) return [];
  const [machines, servers] = await Promise.all([
    account.inWorkspace(look, workspace, 'machines'),
    account.inWorkspace(look, workspace, 'dhcpServers'),
  ]);
  return [...machines.map((each) => each.serverName), ...servers.flatMap((each) => each.network?.name ?? [])];
}

/** Deletes a VPC or workspace. If that is refused for someone else's transit connection, waiting will not help. */
export async function deleteNetwork(account: Account, look: Look, crn: string, remove: () => Promise<void>) {
  try {
    await remove();
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const [holder] = await look.lasting(`connections to ${crn}`, async () =>
      flatMapAll(await account.gateways(look), async (gateway) =>
        (await account.connections(look, gateway.id))
          .filter((each) => each.network_id === crn && each.status === 'attached')
          .map((each) => `ibm_tg_connection ${each.name} of gateway ${gateway.name} (not ours)`),
      ),
    );
    throw holder ? new InstallerError(ExitCode.infrastructure, holder) : error;
  }
}
