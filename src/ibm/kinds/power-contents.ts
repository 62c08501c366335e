import type { PowerClient } from '../api/power.js';
import type { PowerItem, PowerList } from './account.js';
import type { Cluster } from './ownership.js';
import { type Candidate, condition } from './row.js';

export type Content<K extends PowerList> = Candidate & { item: PowerItem<K> };

type Description = Omit<Candidate, 'kind' | 'delete'>;
type Table = { [K in PowerList]: { kind: string; describe(item: PowerItem<K>, is: Cluster['is']): Description } };

/** What a workspace can hold. `id` is the bare one here. */
export const contents: Table = {
  machines: {
    kind: 'ibm_pi_instance',
    describe({ pvmInstanceID: id, serverName: name, status, taskState, fault, crn, creationDate, networks }, is) {
      const state = condition(taskState === 'deleting' ? taskState : status, status === 'ERROR' ? fault?.message : '');
      const common = { id, name, ...state, crn, createdAt: creationDate };
      if (is.bootstrap(name)) return { ...common, named: true, stage: 'bootstrap', role: 'bootstrap machine' };
      if (is.master(name)) return { ...common, named: true, stage: 'cluster', role: 'control plane' };
      // A neighbour's ID may begin with ours, but its machines are on its own network.
      const onOurNetwork = networks.some(({ networkName }) => is.network(networkName ?? ''));
      const named = is.worker(name) || (is.ofMachineSet(name) && onOurNetwork);
      // One that a dying control plane makes again shows in a later look.
      return { ...common, named, stage: 'cluster', role: 'worker', after: ['control plane'], overlaps: true };
    },
  },
  dhcpServers: {
    kind: 'ibm_pi_dhcp',
    describe: ({ id, status, network }, is) => ({
      id,
      name: network?.name ?? id,
      ...condition(status),
      named: is.network(network?.name ?? ''),
      stage: 'network',
      after: ['ibm_pi_instance'],
    }),
  },
  networks: {
    kind: 'ibm_pi_network',
    describe: ({ networkID: id, name, crn }, is) => ({
      id,
      name,
      health: 'ready',
      crn,
      named: is.network(name),
      stage: 'network',
      after: ['ibm_pi_instance', 'ibm_pi_dhcp'],
    }),
  },
  images: {
    kind: 'ibm_pi_image',
    describe: ({ imageID: id, name, state, crn, creationDate }, is) => ({
      id,
      name,
      ...condition(state),
      crn,
      createdAt: creationDate,
      named: is.image(name),
      stage: 'network',
      after: ['ibm_pi_instance', 'import job'],
    }),
  },
  volumes: {
    kind: 'ibm_pi_volume',
    describe: ({ volumeID: id, name, state, crn }) => ({
      id,
      name,
      ...condition(state === 'in-use' ? 'attached' : (state ?? 'unknown')),
      crn,
      named: false,
      stage: 'cluster',
    }),
  },
  sshKeys: {
    kind: 'ibm_pi_key',
    describe: ({ id, name }, is) => ({
      id,
      name,
      health: 'ready',
      named: is.sshKey(name),
      stage: 'network',
      // Until the volumes are gone, the key's name shows a later run which borrowed workspace to look in.
      after: ['ibm_pi_instance', 'ibm_pi_volume'],
    }),
  },
};

export function describeContent<K extends PowerList>(
  cluster: Cluster,
  place: { guid: string; client: PowerClient },
  list: K,
  item: PowerItem<K>,
): Content<K> {
  const { kind, describe } = contents[list];
  const described = describe(item, cluster.is);
  const id = `${place.guid}/${described.id}`;
  return { ...described, kind, id, item, delete: () => place.client[list].delete(described.id) };
}
