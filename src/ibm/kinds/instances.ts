import { type Attributes, text } from '../../engine/kinds.js';
import type { Look } from '../../engine/look.js';
import type { Instance } from '../api/resources.js';
import { parseCrn } from '../crn.js';
import { ownNames } from '../names.js';
import { type Account, isDeleting } from './account.js';
import { deleteNetwork } from './neighbours.js';
import type { Cluster } from './ownership.js';
import { type Candidate, condition, findings, flatMapAll, isOurs, type Row, resource } from './row.js';

export type InstanceCandidate = Candidate & { instance: Instance };

const contents = ['instance', 'volume', 'dhcp', 'network', 'image', 'key'].map((kind) => `ibm_pi_${kind}`);

export function describeInstance({ cloud, is, scope }: Cluster, instance: Instance): InstanceCandidate {
  const { crn, guid, name, state, last_operation: operation } = instance;
  const { service, location } = parseCrn(crn);
  const status = isDeleting(instance) ? 'deleting' : state;
  const common = {
    kind: 'ibm_resource_instance',
    id: crn,
    name,
    ...condition(status, status === 'failed' ? operation?.description : undefined),
    crn,
    groupId: instance.resource_group_id,
    createdAt: instance.created_at,
    instance,
    delete: () => cloud.resources.deleteInstance(guid),
  };
  if (service === 'power-iaas') {
    return {
      ...common,
      stage: 'network',
      named: is.workspace(name),
      borrowed: guid === scope.borrowed?.workspaceGuid,
      misplaced: scope.zone && location !== scope.zone ? `is in ${location}` : undefined,
      after: [...contents, 'workspace connection'],
    };
  }
  return is.registryStorage(name)
    ? { ...common, stage: 'cluster', named: true, after: ['control plane'] }
    : { ...common, stage: 'bootstrap', named: is.bootstrapStorage(name), after: ['ibm_cos_bucket'] };
}

/** Workspaces and object storage. `holderOf` names what of someone else's is in a workspace. */
export function instanceRows(
  cluster: Cluster,
  account: Account,
  holderOf: (look: Look, workspace: Instance) => Promise<string | undefined>,
): Row[] {
  const { cloud, scope, now } = cluster;
  const described = (all: Instance[]) => all.map((each) => describeInstance(cluster, each));
  const allWorkspaces = (look: Look) => account.instances(look, 'power-iaas');

  async function namesakes({ service, name }: Attributes): Promise<InstanceCandidate[]> {
    const all = await account.instances(now, service === 'power-iaas' ? service : 'cloud-object-storage');
    return described(all.filter((each) => each.name === name));
  }

  async function workspaces(look: Look) {
    const judged = await cluster.judge(look, described(await allWorkspaces(look)));
    return Promise.all(
      judged.map(async (each) => ({
        ...each,
        heldBy: isOurs(each) ? await holderOf(look, each.instance) : undefined,
        delete: () => deleteNetwork(account, look, each.id, each.delete),
      })),
    );
  }
  const storage = async (look: Look) => cluster.judge(look, described(await account.storage(look)));

  async function buckets(look: Look, instance: Instance | undefined): Promise<Candidate[]> {
    if (instance?.state !== 'active' || isDeleting(instance)) return [];
    // Any region's endpoint lists the buckets of all.
    const list = () => cloud.storage(scope.vpcRegion ?? 'us-south').buckets(instance.guid);
    return (await look.once(`buckets ${instance.guid}`, list)).map(({ name, location }) => ({
      kind: 'ibm_cos_bucket',
      id: `${instance.crn.replace(/::$/, '')}:bucket:${name}:meta:rl:${location}:public`,
      name,
      health: 'ready',
      stage: 'bootstrap',
      named: false,
      proof: `it is in ${instance.name}`,
      delete: () => cloud.storage(location).deleteBucket(name),
    }));
  }

  return [
    {
      type: 'ibm_resource_instance',
      landmarks: async (look) => described((await Promise.all([allWorkspaces(look), account.storage(look)])).flat()),
      async get(state) {
        const found = await account.instance(now, String(state.id));
        return resource(found && describeInstance(cluster, found));
      },
      async match(planned) {
        const same = (await namesakes(planned)).filter((each) => parseCrn(each.id).location === planned.location);
        return cluster.adopt(same, text(planned, 'resource_group_id'));
      },
      async twinsOf(state) {
        const isWorkspace = state.service === 'power-iaas';
        const twins = await cluster.twins(await namesakes(state), state.id);
        const held = twins.map(async (each) => ({
          ...each,
          heldBy: isWorkspace ? await holderOf(now, each.instance) : undefined,
        }));
        return findings(await Promise.all(held));
      },
      find: async (look) => findings((await Promise.all([workspaces(look), storage(look)])).flat()),
    },
    {
      type: 'ibm_cos_bucket',
      async get(state) {
        const { instance, id: name } = parseCrn(String(state.id));
        const found = (await buckets(now, await account.instance(now, instance))).find((each) => each.name === name);
        return resource(found && { ...found, id: String(state.id) });
      },
      async match(planned) {
        const parent = text(planned, 'resource_instance_id');
        const all = parent ? await buckets(now, await account.instance(now, parent)) : [];
        return resource(all.find((each) => each.name === planned.bucket_name));
      },
      // A bucket that goes with its instance keeps its name locked for a week, and the stage may be built again.
      async find(look) {
        const parents = (await storage(look)).filter((each) => isOurs(each) && each.stage === 'bootstrap');
        const all = await flatMapAll(parents, (each) => buckets(look, each.instance));
        const { bucket } = ownNames(scope.infraId);
        return findings(
          await cluster.judge(
            look,
            all.filter((each) => each.name === bucket),
          ),
        );
      },
    },
  ];
}
