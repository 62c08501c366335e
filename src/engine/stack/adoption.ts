import { ExitCode } from '../../errors.js';
import type { StateEntry } from '../../terraform/formats.js';
import type { Plan, Root } from '../../terraform/root.js';
import { minutes, NotYet, type Pace, seconds, waitUntil } from '../../wait.js';
import type { Kind, Resource } from '../kinds.js';
import { kindFor } from './states.js';

/** How to look at a resource: as it is now, or once it has stopped changing. */
export type Look = (read: () => Promise<Resource | undefined>) => Promise<Resource | undefined>;

export const atOnce: Look = (read) => read();

/** The limit leaves room for the slowest thing that we may find under way, an image import. */
export const onceSettled =
  (pace: Pace): Look =>
  (read) =>
    waitUntil(pace, { everyMs: seconds(5), limitMs: minutes(120), exitCode: ExitCode.infrastructure }, async () => {
      const resource = await read();
      const isChanging = resource?.health === 'pending' || resource?.health === 'deleting';
      return isChanging
        ? new NotYet(`${resource.kind} ${resource.name}, which is ${resource.status ?? resource.health}`)
        : resource;
    });

export interface Sighting {
  entry: StateEntry;
  /** Nothing if it is gone. */
  resource: Resource | undefined;
}

export function sight(kinds: Kind[], entries: StateEntry[], look: Look): Promise<Sighting[]> {
  return Promise.all(
    entries.map(async (entry) => ({
      entry,
      resource: await look(() => kindFor(kinds, entry.type).get(entry.attributes)),
    })),
  );
}

export const goneAmong = (sightings: Sighting[]): string[] =>
  sightings.filter(({ resource }) => !resource).map(({ entry }) => entry.address);

export interface AdoptingPlan extends Plan {
  /** The addresses of resources that failed, and are to be replaced. */
  failed: string[];
  /** The addresses whose resources are gone. */
  gone: string[];
  imports: Map<string, string>;
  /** What exists, by address, whether the state has it or not. */
  present: Map<string, Resource>;
  /** The addresses whose resources are still being made or deleted. A look that waits finds none. */
  underWay: string[];
}

/**
 * Plans against the cloud, not against the state alone: forgets what is gone, untaints what is healthy, replaces what
 * failed and imports what exists.
 */
export async function planWithAdoption(
  root: Root,
  kinds: Kind[],
  entries: StateEntry[],
  { look, replace = [], targets }: { look: Look; replace?: string[]; targets?: string[] },
): Promise<AdoptingPlan> {
  const sightings = await sight(kinds, entries, look);
  const gone = goneAmong(sightings);
  await root.forget(gone);
  const failed: string[] = [];
  const present = new Map(sightings.flatMap(({ entry, resource }) => (resource ? [[entry.address, resource]] : [])));
  for (const { entry, resource } of sightings) {
    if (resource?.health === 'failed') failed.push(entry.address);
    else if (resource && entry.tainted) await root.untaint(entry.address);
  }

  // A child can be looked for only once its parent's ID is known, so each round may reveal more.
  const imports = new Map<string, string>();
  const underWay = new Set(
    sightings.filter(({ resource }) => resource?.health === 'deleting').map(({ entry }) => entry.address),
  );
  const refresh = ![...present.values()].some(({ discard }) => discard);
  for (;;) {
    const plan = await root.plan({ imports, replace: [...failed, ...replace], targets, refresh });
    const known = imports.size;
    const additions = plan.changes.filter(({ action }) => action === 'add');
    await Promise.all(
      additions.map(async ({ address, type, planned }) => {
        const resource = await look(() => kindFor(kinds, type).match(planned));
        if (resource) present.set(address, resource);
        // What is pending may have no ID of its own yet, as an image has only its job's.
        if (resource?.health === 'pending') underWay.add(address);
        else if (resource && resource.health !== 'deleting') imports.set(address, resource.importId ?? resource.id);
        if (resource?.health === 'failed') failed.push(address);
      }),
    );
    if (imports.size === known) return { ...plan, failed, gone, imports, present, underWay: [...underWay] };
  }
}
