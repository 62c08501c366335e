import type { Rest } from '../../../openshift-install/powervs/rest.js';
import { randomLetters } from '../../../openshift-install/random.js';
import { found, type Outcome } from '../../operators.js';
import type { MachineTemplate, Reference } from '../blueprint.js';
import { type Context, findWorkspace, login, type Workspace } from './task.js';

interface Instance {
  serverName: string;
  status: string;
}

/** Adopts the masters by name, and makes those that it has never seen. */
export async function reconcileMasters(context: Context): Outcome {
  const { simulation, cluster } = context;
  const pending = cluster.blueprint.masters.filter(({ name }) => !cluster.adoptedMasters.includes(name));
  if (pending.length === 0) return undefined;
  const rest = await login(context, 'machine-api');
  const adoptedMasters = [...cluster.adoptedMasters];
  for (const { name, template } of pending) {
    const { workspace, instances } = await survey(rest, template);
    if (!instances.some(({ serverName }) => serverName === name)) await create(workspace, name, template);
    adoptedMasters.push(name);
    simulation.clusters.update(cluster.id, { adoptedMasters: [...adoptedMasters] });
  }
  return undefined;
}

export async function reconcileWorkers(context: Context): Outcome {
  const { simulation, cluster } = context;
  const rest = await login(context, 'machine-api');
  const names: string[] = [];
  for (const { name, replicas, template } of cluster.blueprint.machineSets) {
    const { workspace, instances } = await survey(rest, template);
    const workers = instances.filter(({ serverName }) => serverName.replace(/-\w{5}$/, '') === name);
    const failed = workers.find(({ status }) => status === 'ERROR');
    if (failed) throw new Error(`instance ${failed.serverName} has failed`);
    names.push(...workers.map(({ serverName }) => serverName));
    for (let count = workers.length; count < replicas && simulation.hasQuorum(cluster); count++) {
      const serverName = `${name}-${randomLetters(5)}`;
      await create(workspace, serverName, template);
      names.push(serverName);
    }
  }
  const joined = simulation.nodes(cluster).map(({ name }) => name);
  const absent = names.filter((name) => !joined.includes(name));
  return absent.length > 0 ? `not yet nodes: ${absent.join(', ')}` : undefined;
}

async function survey(rest: Rest, template: MachineTemplate): Promise<{ workspace: Workspace; instances: Instance[] }> {
  const workspace = await findWorkspace(rest, template.serviceInstance);
  const { pvmInstances } = await workspace.call<{ pvmInstances: Instance[] }>('pvm-instances');
  return { workspace, instances: pvmInstances };
}

function pick<T extends { name: string }>(
  items: T[],
  idOf: (item: T) => string,
  wanted: Reference,
  kind: string,
): string {
  const { id, name, regex } = wanted;
  const hit = items.find((item) =>
    regex ? new RegExp(regex).test(item.name) : item.name === name || idOf(item) === id,
  );
  return idOf(found(hit, `${kind} ${regex ?? name ?? id}`));
}

async function create(workspace: Workspace, serverName: string, template: MachineTemplate): Promise<void> {
  const [{ images }, { networks }, { sshKeys }] = await Promise.all([
    workspace.call<{ images: { name: string; imageID: string }[] }>('images'),
    workspace.call<{ networks: { name: string; networkID: string }[] }>('networks'),
    workspace.call<{ sshKeys: { name: string }[] }>('/v1/ssh-keys'),
  ]);
  await workspace.call('pvm-instances', {
    body: {
      serverName,
      imageID: pick(images, (image) => image.imageID, template.image, 'image'),
      networks: [{ networkID: pick(networks, (network) => network.networkID, template.network, 'network') }],
      keyPairName: pick(sshKeys, (key) => key.name, { name: template.keyPairName }, 'SSH key'),
      memory: template.memoryGiB,
      processors: template.processors,
      procType: template.processorType.toLowerCase(),
      sysType: template.systemType,
      userData: Buffer.from(template.userData).toString('base64'),
    },
  });
}
