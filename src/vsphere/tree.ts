import type { Entity } from './api/inventory.js';
import type { Ref } from './api/xml.js';
import type { Vcenter } from './vcenter.js';

/** A name as people know it. */
export const unescaped = (name: string): string => name.replace(/%(2f|5c|25)/gi, decodeURIComponent);

/** Where the objects of an inventory are. */
export class Tree {
  private readonly byId: Map<string, Entity>;

  constructor(readonly entities: Entity[]) {
    this.byId = new Map(entities.map((entity) => [entity.id, entity]));
  }

  get(id: string | undefined): Entity | undefined {
    return id === undefined ? undefined : this.byId.get(id);
  }

  child(parent: Ref | undefined, name: string): Entity | undefined {
    return parent && this.entities.find((entity) => entity.name === name && entity.parent?.id === parent.id);
  }

  /** From below the root folder down to the object itself. */
  lineage(entity: Entity): Entity[] {
    const parent = this.get(entity.parent?.id);
    return [...(parent ? this.lineage(parent) : []), entity];
  }

  pathOf(entity: Entity): string {
    return this.lineage(entity)
      .map(({ name }) => `/${name}`)
      .join('');
  }

  datacenterOf(entity: Entity): Entity | undefined {
    return this.lineage(entity).find(({ type }) => type === 'Datacenter');
  }

  /** A folder for machines, by its path below the datacenter's own. */
  machineFolder(datacenter: Ref | undefined, path = ''): Entity | undefined {
    const names = path.split('/').filter(Boolean);
    return names.reduce((parent, name) => this.child(parent, name), this.child(datacenter, 'vm'));
  }

  isRootPool(entity: Entity | undefined): boolean {
    return entity?.type === 'ResourcePool' && (entity.parent?.type.endsWith('ComputeResource') ?? false);
  }

  isMachineRoot(entity: Entity | undefined): boolean {
    return entity?.name === 'vm' && entity.parent?.type === 'Datacenter';
  }
}

export const readTree = async ({ inventory }: Vcenter): Promise<Tree> =>
  new Tree((await Promise.all([inventory.places(), inventory.machines()])).flat());
