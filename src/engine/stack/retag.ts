import { ExitCode } from '../../errors.js';
import type { StateEntry } from '../../terraform/formats.js';
import { minutes, NotYet, type Pace, seconds, waitUntil } from '../../wait.js';
import type { Installation } from '../installation.js';
import type { Stack } from '../steps.js';
import { ownerTag, stageTag } from '../tags.js';

export function tagsFor(owner: string, stack: Stack, userTags: string[]): string[] {
  return [ownerTag(owner), stageTag(stack.stage), ...userTags];
}

export interface Tags {
  wanted: string[];
  /** Those that we put on earlier. Anyone else's tags are left alone. */
  earlier: string[];
}

export interface TagChange {
  entry: StateEntry;
  handle: string;
  attach: string[];
  detach: string[];
}

export async function tagChanges(
  { platform }: Installation,
  entries: StateEntry[],
  { wanted, earlier }: Tags,
): Promise<TagChange[]> {
  const tagger = await platform.tagger();
  const changes = entries.map(async (entry) => {
    const handle = tagger.handleOf(entry.type, entry.attributes);
    if (!handle) return [];
    const present = await tagger.read(handle);
    const attach = wanted.filter((tag) => !present.includes(tag));
    const detach = earlier.filter((tag) => present.includes(tag) && !wanted.includes(tag));
    return attach.length || detach.length ? [{ entry, handle, attach, detach }] : [];
  });
  return (await Promise.all(changes)).flat();
}

/** Makes the tags right and sees that they are, since the provider only logs a tag that failed. True if any changed. */
export async function retag(
  installation: Installation,
  stack: Stack,
  entries: StateEntry[],
  tags: Tags,
  pace: Pace,
): Promise<boolean> {
  const tagger = await installation.platform.tagger();
  const wrong = await tagChanges(installation, entries, tags);
  let left = wrong;
  await waitUntil(pace, { everyMs: seconds(5), limitMs: minutes(2), exitCode: ExitCode.infrastructure }, async () => {
    const refusal = (await Promise.all(left.map((each) => tagger.change(each.handle, each)))).find(Boolean);
    left = await tagChanges(
      installation,
      left.map(({ entry }) => entry),
      tags,
    );
    const addresses = left.map(({ entry }) => entry.address).join(', ');
    return left.length === 0 || new NotYet(`the tags of ${addresses}${refusal ? ` (${refusal.what})` : ''}`);
  });
  for (const { entry } of wrong)
    installation.emit({ type: 'resource', step: stack.name, action: 'tagged', resource: entry.address });
  return wrong.length > 0;
}
