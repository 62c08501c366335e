import type { Look } from '../../engine/look.js';
import { ExitCode, InstallerError } from '../../errors.js';
import { parseCrn } from '../crn.js';
import type { Account } from './account.js';
import type { Cluster } from './ownership.js';
import { flatMapAll, isRefusal } from './row.js';

const inVpc = /^(.+)-(?:loadbalancer(?:-int)?|sg-api-(?:private|public))$/;
const inWorkspace = /^DHCPSERVER(.+?)(?:-network)?_Private$|^(.+?)-(?:master-(?:[a-z0-9]{5}-)?\d+|worker-[a-z0-9]{5})$/;

/** The infrastructure IDs of the other clusters in a VPC or workspace. A guess by name, used only to keep things. */
export async function clustersIn(cluster: Cluster, account: Account, look: Look, crn: string): Promise<string[]> {
  const { service, id, instance } = parseCrn(crn);
  const [names, pattern] =
    service === 'is'
      ? [await namesInVpc(account, look, id), inVpc]
      : [await namesInWorkspace(account, look, instance), inWorkspace];
  const ids = names.flatMap((name) => pattern.exec(name)?.slice(1).find(Boolean) ?? []);
  return [...new Set(ids)].filter((each) => each !== cluster.scope.infraId);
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
