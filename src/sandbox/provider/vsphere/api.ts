import type * as engine from '../resource.js';
import type { VsphereSession } from './session.js';
import { type Ref, refAt, text } from './soap.js';

export type Resource = engine.Resource<VsphereSession>;
export type ResourceType = engine.ResourceType<VsphereSession>;

/** An object's inventory path, and the datacenter that holds it. */
export async function locate(session: VsphereSession, object: Ref): Promise<{ path: string; datacenter?: Ref }> {
  const { name, parent } = await session.properties(object, 'name', 'parent');
  if (!parent) return { path: '' };
  const above = await locate(session, refAt(parent));
  return {
    path: `${above.path}/${text(name)}`,
    datacenter: object['@type'] === 'Datacenter' ? object : above.datacenter,
  };
}

/** Splits at the first `/vm` or `/host` as the real provider does, even if a datacenter's name begins so. */
export function splitAt(path: string, root: string): [datacenter: string, rest: string] {
  const index = path.indexOf(`/${root}`);
  if (index < 0) throw new Error(`could not split path "${path}" on "/${root}"`);
  return [path.slice(0, index), path.slice(index + root.length + 1)];
}

const NOUNS = { Folder: 'folder', ResourcePool: 'resource pool', VirtualMachine: 'vm' };

/** The real provider takes a path for a glob pattern, and tries only the last name as it stands. */
export async function findByPath(session: VsphereSession, type: keyof typeof NOUNS, path: string): Promise<Ref> {
  if (/(?<!\\)[[*?].*\//.test(path)) throw new Error(`The sandbox's provider does not implement the pattern ${path}`);
  const inventoryPath = path.replaceAll(/\\(.)/g, '$1');
  const found = refAt(await session.call('FindByInventoryPath', session.service('searchIndex'), { inventoryPath }));
  if (found['@type'] !== type) throw new Error(`${NOUNS[type]} '${path}' not found`);
  return found;
}

export async function findByUuid(session: VsphereSession, uuid: string): Promise<Ref | undefined> {
  const search = { uuid, vmSearch: true, instanceUuid: false };
  const found = await session.call('FindByUuid', session.service('searchIndex'), search);
  return found ? refAt(found) : undefined;
}

export async function requireByUuid(session: VsphereSession, uuid: string, noun = 'virtual machine'): Promise<Ref> {
  const found = await findByUuid(session, uuid);
  if (found) return found;
  throw new Error(`cannot locate ${noun} with UUID "${uuid}": virtual machine with UUID "${uuid}" not found`);
}
