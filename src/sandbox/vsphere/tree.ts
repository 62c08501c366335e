import type { Tables } from '../account/operations.js';
import type { Entity, EntityType, FolderKind, Reference, VirtualMachine } from './model.js';

export type Managed = Readonly<Entity> | Readonly<VirtualMachine>;

export const rootFolderId = 'group-d1';

export const referenceTo = ({ type, id }: { type: string; id: string }): Reference => ({ type, value: id });

export const managed = (tables: Tables, id: string | undefined): Managed | undefined =>
  id === undefined ? undefined : (tables.entities.get(id) ?? tables.vms.get(id));

export const childrenOf = (tables: Tables, parentId: string): Managed[] => [
  ...tables.entities.where({ parentId }),
  ...tables.vms.where({ parentId }),
];

/** All but the machines, of which there may be thousands. */
export const entitiesBelow = (tables: Tables, parentId: string): Readonly<Entity>[] =>
  tables.entities.where({ parentId }).flatMap((child) => [child, ...entitiesBelow(tables, child.id)]);

export function descendantsOf(tables: Tables, id: string): Managed[] {
  const entities = entitiesBelow(tables, id);
  const parents = new Set<string | undefined>([id, ...entities.map((entity) => entity.id)]);
  return [...entities, ...tables.vms.all().filter(({ parentId }) => parents.has(parentId))];
}

/** The object, its parent, and so on to the root folder. */
export function lineageOf(tables: Tables, id: string | undefined): Managed[] {
  const object = managed(tables, id);
  return object ? [object, ...lineageOf(tables, object.parentId)] : [];
}

export const enclosing = (tables: Tables, id: string | undefined, type: EntityType): Managed | undefined =>
  lineageOf(tables, id).find((object) => object.type === type);

/** Such as `/DC/vm/folder/name`. */
export const pathOf = (tables: Tables, id: string): string =>
  `/${lineageOf(tables, id)
    .slice(0, -1)
    .reverse()
    .map(({ name }) => name)
    .join('/')}`;

export const findByPath = (tables: Tables, path: string): Managed | undefined =>
  path
    .split('/')
    .filter(Boolean)
    .reduce(
      (parent, name) => parent && childrenOf(tables, parent.id).find((child) => child.name === name),
      managed(tables, rootFolderId),
    );

export const topFolder = (tables: Tables, datacenterId: string, holds: FolderKind): Readonly<Entity> | undefined =>
  tables.entities.find({ parentId: datacenterId, holds });

/** The root folder, a datacenter's four folders and a cluster's root pool come with what holds them. */
export function isBuiltIn(tables: Tables, { type, parentId }: Managed): boolean {
  return (type === 'Folder' || type === 'ResourcePool') && managed(tables, parentId)?.type !== type;
}

/** Numbers are never used again, as in vCenter. */
export function nextId(tables: Tables, prefix: string): string {
  const number = Number(tables.settings.get('lastObjectNumber')?.value ?? 1000) + 1;
  tables.settings.put({ id: 'lastObjectNumber', value: String(number) });
  return `${prefix}${number}`;
}
