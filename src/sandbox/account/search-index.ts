import { isLive } from './inventory.js';
import type { Instance, Row, Tagged } from './model.js';
import type { Operations, Tables } from './operations.js';
import type { Table } from './store.js';

/** The tables whose rows take tags, with their family and type in search. */
const taggable = {
  instances: ['resource_controller', 'resource-instance'],
  serviceIds: ['iam', 'serviceid'],
  images: ['power-iaas', 'image'],
  networks: ['power-iaas', 'network'],
  machines: ['power-iaas', 'pvm-instance'],
  volumes: ['power-iaas', 'volume'],
  vpcs: ['is', 'vpc'],
  subnets: ['is', 'subnet'],
  securityGroups: ['is', 'security-group'],
  balancers: ['is', 'load-balancer'],
  endpointGateways: ['is', 'endpoint-gateway'],
  gateways: ['transit', 'gateway'],
} as const;
type TaggableName = keyof typeof taggable;
type TaggedRow = Tagged & { resourceGroupId?: string };

export interface SearchDocument extends Pick<TaggedRow, 'crn' | 'name' | 'tags' | 'createdAt' | 'resourceGroupId'> {
  family: string;
  type: string;
}

/** What search still shows for a CRN after the resource has changed. */
export interface StaleDocument extends Row {
  name: string;
  until: number;
  shown: SearchDocument | undefined;
}

function documentOf(table: TaggableName, row: TaggedRow | undefined): SearchDocument | undefined {
  if (!row || (table === 'instances' && !isLive(row as Instance))) return undefined;
  const [family, type] = taggable[table];
  const { crn, name, tags, createdAt, resourceGroupId } = row;
  return { crn, name, tags, createdAt, resourceGroupId, family, type };
}

/** Everything that takes tags, as it is and as the lagging search service sees it. */
export class SearchIndex {
  private readonly tables: [TaggableName, Table<TaggedRow>][];

  constructor(
    tables: Tables,
    private readonly stale: Table<StaleDocument>,
    private readonly operations: Operations,
  ) {
    const names = Object.keys(taggable) as TaggableName[];
    this.tables = names.map((name) => [name, tables[name] as unknown as Table<TaggedRow>]);
    for (const [name, table] of this.tables) {
      table.watch((before, after) => this.lag(documentOf(name, before), documentOf(name, after)));
      table.watch((_, after) => {
        for (const id of after?.tags ?? []) if (!tables.tagNames.get(id)) tables.tagNames.put({ id });
      });
    }
  }

  current(): SearchDocument[] {
    return this.tables.flatMap(([name, table]) => table.all().flatMap((row) => documentOf(name, row) ?? []));
  }

  indexed(): SearchDocument[] {
    for (const entry of this.stale.all()) if (!this.lags(entry)) this.stale.delete(entry.id);
    const settled = this.current().filter(({ crn }) => !this.stale.get(crn));
    return [...settled, ...this.stale.all().flatMap(({ shown }) => shown ?? [])];
  }

  setTags(crn: string, tags: string[]): void {
    for (const [, table] of this.tables) for (const { id } of table.where({ crn })) table.update(id, { tags });
  }

  private lags({ name, until }: StaleDocument): boolean {
    return until > Date.now() || this.operations.isHeld('search.index', name);
  }

  private lag(before: SearchDocument | undefined, after: SearchDocument | undefined): void {
    const changed = after ?? before;
    if (!changed || JSON.stringify(before) === JSON.stringify(after)) return;
    const { crn: id, name } = changed;
    const earlier = this.stale.get(id);
    const shown = earlier && this.lags(earlier) ? earlier.shown : before;
    this.stale.put({ id, name, shown, until: Date.now() + this.operations.durationMs('search.index', name) });
  }
}
