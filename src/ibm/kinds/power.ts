import { type Attributes, holders, text } from '../../engine/kinds.js';
import type { Look } from '../../engine/look.js';
import { isRunning } from '../api/power.js';
import type { Instance } from '../api/resources.js';
import { isStillOpening } from '../new-workspace.js';
import { isSharedImageName } from '../shared-image.js';
import { type Account, emptyIfGone, type PowerItem, type PowerList } from './account.js';
import { isNameless, judgeIfNameless } from './nameless-dhcp.js';
import type { Cluster } from './ownership.js';
import { type Content, contents, describeContent } from './power-contents.js';
import {
  type Candidate,
  findings,
  flatMapAll,
  idParts,
  isAnothers,
  isOurs,
  isRefusal,
  type Judged,
  type Row,
  reliedOn,
  resource,
} from './row.js';
import { dhcpNetworkName } from './scope.js';
import { judgeVolumes } from './volumes.js';
import { findHomes, type Home } from './workspaces.js';

export function powerRows(cluster: Cluster, account: Account) {
  const { now } = cluster;
  const describe = <K extends PowerList>(workspace: Instance, list: K, item: PowerItem<K>) =>
    describeContent(cluster, { guid: workspace.guid, client: account.power(workspace) }, list, item);
  const listed = async <K extends PowerList>(look: Look, workspace: Instance, list: K) =>
    (await account.inWorkspace(look, workspace, list)).map((item) => describe(workspace, list, item));
  const judged = async <K extends PowerList>(look: Look, { workspace }: Home, list: K) =>
    cluster.judge(look, await listed(look, workspace, list));
  const lastImport = (look: Look, workspace: Instance) =>
    look.once(`import ${workspace.guid}`, () => account.askWorkspace(workspace, (client) => client.lastImport()));

  const homes = (look: Look) =>
    findHomes(cluster, account, look, async (workspace) => {
      const lists = ['machines', 'networks', 'images', 'sshKeys'] as const;
      return (await flatMapAll(lists, (list): Promise<Candidate[]> => listed(look, workspace, list))).filter(
        (each) => each.named,
      );
    });

  async function machines(look: Look, home: Home) {
    const [all, servers] = await Promise.all([judged(look, home, 'machines'), judged(look, home, 'dhcpServers')]);
    // A DHCP server runs on a machine that has its ID.
    return all.filter((machine) => !servers.some((server) => server.id === machine.id));
  }
  const strangers = async (look: Look, home: Home) => (await machines(look, home)).filter(isAnothers);

  // Every workspace lists the keys that are shared with the whole account.
  const sshKeys = async (look: Look, home: Home) =>
    (await judged(look, home, 'sshKeys')).filter(
      (key) => key.item.visibility !== 'account' || (key.item.primaryWorkspace && !isAnothers(key)),
    );

  async function dhcpServers(look: Look, home: Home) {
    const all = await judged(look, home, 'dhcpServers');
    if (!all.some(isNameless)) return all;
    const rest = await Promise.all([
      machines(look, home),
      judged(look, home, 'networks'),
      judged(look, home, 'images'),
      sshKeys(look, home),
    ]);
    const alone = home.ours && ![...rest.flat(), ...all.filter((each) => !isNameless(each))].some(isAnothers);
    return all.map((each) => judgeIfNameless(each, alone));
  }

  /** A DHCP server or its network. Ports that outlive their machine block both, so a refusal clears them. */
  async function onNetwork(look: Look, home: Home, item: Judged, networkId: string | undefined): Promise<Judged> {
    const users = (await strangers(look, home)).filter((each) =>
      each.item.networks.some((n) => n.networkID === networkId),
    );
    async function remove() {
      try {
        await item.delete();
      } catch (error) {
        if (!isRefusal(error) || !networkId) throw error;
        const ports = account.power(home.workspace).ports(networkId);
        const live = [...(await judged(look, home, 'machines')), ...(await judged(look, home, 'dhcpServers'))];
        for (const { id, instance } of await ports.list().catch(emptyIfGone)) {
          const user = instance?.instanceID && `${home.workspace.guid}/${instance.instanceID}`;
          if (user ? !live.some((each) => each.id === user) : item.kind === 'ibm_pi_network') await ports.delete(id);
        }
        throw error;
      }
    }
    return { ...item, heldBy: holders(users), delete: remove };
  }

  async function importJobs(look: Look, { workspace }: Home): Promise<Judged[]> {
    const job = await lastImport(look, workspace);
    if (!job || !isRunning(job)) return [];
    const mentioned = [job.operation.id, ...(job.resources?.output ?? []).map((each) => each.name)];
    const name = mentioned.find((each) => each && cluster.is.image(each)) ?? job.operation.id ?? job.id;
    const remove = () => account.power(workspace).deleteJob(job.id);
    const id = `${workspace.guid}/${job.id}`;
    const common = { kind: 'ibm_pi_image', health: 'pending', stage: 'network', role: 'import job' } as const;
    return cluster.judge(look, [{ ...common, id, name, named: cluster.is.image(name), delete: remove }]);
  }

  function keptIfShared<T extends Judged>(image: T): T {
    const { imageName = image.name } = cluster.scope.facts ?? {};
    if (image.name !== imageName || !isSharedImageName(image.name)) return image;
    return { ...image, verdict: 'kept', reason: 'it is a shared boot image, which later clusters reuse' };
  }

  const inside: Record<PowerList, (look: Look, home: Home) => Promise<Judged[]>> = {
    machines,
    dhcpServers: async (look, home) =>
      Promise.all((await dhcpServers(look, home)).map((each) => onNetwork(look, home, each, each.item.network?.id))),
    networks: async (look, home) =>
      Promise.all(
        (await judged(look, home, 'networks')).map((each) => onNetwork(look, home, each, each.item.networkID)),
      ),
    async images(look, home) {
      const [images, jobs, others] = await Promise.all([
        judged(look, home, 'images'),
        importJobs(look, home),
        strangers(look, home),
      ]);
      const user = ({ item }: Content<'images'>) =>
        holders(others.filter((each) => each.item.imageID === item.imageID));
      // In a borrowed workspace the image goes last: its tag shows a later run that the untaggable rest is ours.
      const last = home.ours ? [] : ['ibm_pi_dhcp', 'ibm_pi_network', 'ibm_pi_key'];
      const ordered = images.map((each) => keptIfShared({ ...each, after: [...(each.after ?? []), ...last] }));
      return [...ordered.map((each) => reliedOn(each, user(each), !home.ours)), ...jobs];
    },
    async volumes(look, home) {
      const [all, users, servers] = await Promise.all([
        listed(look, home.workspace, 'volumes'),
        judged(look, home, 'machines'),
        dhcpServers(look, home),
      ]);
      const alone = home.ours && ![...servers, ...(await machines(look, home))].some(isAnothers);
      return judgeVolumes(cluster, look, all, users, alone);
    },
    sshKeys,
  };

  async function planned(attributes: Attributes, list: PowerList, name: unknown) {
    const guid = text(attributes, 'pi_cloud_instance_id');
    const workspace = guid ? await account.instance(now, guid) : undefined;
    const all: Candidate[] = workspace ? await listed(now, workspace, list) : [];
    return { workspace, found: await cluster.adopt(all.filter((each) => each.name === name)) };
  }

  const row = (list: PowerList, match: Row['match']): Row => ({
    type: contents[list].kind,
    async get(state) {
      const [guid, id] = idParts(state);
      const workspace = await account.instance(now, guid);
      const item = workspace && (await account.power(workspace)[list].get(id));
      return workspace && item && resource(describe(workspace, list, item));
    },
    match,
    find: async (look) => findings(await flatMapAll(await homes(look), (home) => inside[list](look, home))),
  });

  const rowByName = (list: PowerList, argument: string): Row =>
    row(list, async (attributes) => (await planned(attributes, list, attributes[argument])).found);

  /** A workspace runs one import at a time, so any that is running must end before ours is made or adopted. */
  async function matchImage(attributes: Attributes) {
    const name = String(attributes.pi_image_name);
    const { workspace, found } = await planned(attributes, 'images', name);
    if (!workspace || (found && found.health !== 'pending')) return found;
    const job = await lastImport(now, workspace);
    if (job && isRunning(job)) {
      const status = `import job ${job.status.state}`;
      return (
        found ?? { kind: 'ibm_pi_image', id: `${workspace.guid}/${job.id}`, name, health: 'pending' as const, status }
      );
    }
    // The job may have ended since the images were listed.
    const after = (await planned(attributes, 'images', name)).found;
    const failed = after?.health === 'pending' && job?.status.state === 'failed';
    return failed ? { ...after, health: 'failed' as const, status: `import failed: ${job.status.message}` } : after;
  }

  /** One with no network is waited for while it is being made, and replaced if it has failed. */
  async function matchDhcp(attributes: Attributes) {
    const name = dhcpNetworkName(String(attributes.pi_dhcp_name));
    const { workspace, found } = await planned(attributes, 'dhcpServers', name);
    if (found || !workspace || !(await listed(now, workspace, 'dhcpServers')).some(isNameless)) return found;
    const home = (await homes(now)).find((each) => each.workspace.guid === workspace.guid);
    const servers = home ? await dhcpServers(now, home) : [];
    return resource(servers.find((each) => isNameless(each) && isOurs(each) && each.health !== 'ready'));
  }

  /** For what is made first in a workspace. As pending, it is waited for, and a create that was refused is repeated. */
  const onceOpen = ({ match, ...rest }: Row): Row => ({
    ...rest,
    match: (attributes) =>
      match(attributes).catch(async (error: Error) => {
        const guid = String(attributes.pi_cloud_instance_id);
        if (!(await isStillOpening(cluster.cloud, guid, error))) throw error;
        const status = `too new to answer (${error.message})`;
        return { kind: rest.type, id: guid, name: `in workspace ${guid}`, health: 'pending', status };
      }),
  });

  const rows: Row[] = [
    rowByName('machines', 'pi_instance_name'),
    rowByName('volumes', 'pi_volume_name'),
    row('dhcpServers', matchDhcp),
    rowByName('networks', 'pi_network_name'),
    onceOpen(row('images', matchImage)),
    onceOpen(rowByName('sshKeys', 'pi_key_name')),
  ];

  async function holderOf(look: Look, workspace: Instance): Promise<string | undefined> {
    const all = await flatMapAll(Object.values(inside), (list) => list(look, { workspace, ours: true }));
    return holders(all.filter(isAnothers));
  }

  return { rows, holderOf };
}
