import { ExitCode } from '../../errors.js';
import type { StateEntry } from '../../terraform/formats.js';
import { minutes, NotYet, type Pace, seconds, waitUntil } from '../../wait.js';
import type { Installation } from '../installation.js';
import { mention } from '../kinds.js';
import type { Stack } from '../steps.js';
import { kindFor, kindsOf } from './states.js';

/** Where names need not be unique, a provider that repeats a create whose reply was lost makes two, and knows of one. */
export async function removeTwins(
  installation: Installation,
  stack: Stack,
  entries: StateEntry[],
  pace: Pace,
): Promise<void> {
  const kinds = await kindsOf(installation);
  const told = new Set<string>();
  await waitUntil(pace, { everyMs: seconds(5), limitMs: minutes(30), exitCode: ExitCode.infrastructure }, async () => {
    const found = await Promise.all(
      entries.map(({ type, attributes }) => kindFor(kinds, type).twinsOf?.(attributes) ?? []),
    );
    const twins = found.flat().filter(({ verdict, heldBy }) => verdict === 'ours' && !heldBy);
    for (const { kind, name, id, health, remove } of twins) {
      const message = `deleting a second ${kind} ${name} (${id}), which a repeated call made`;
      if (!told.has(id)) installation.emit({ type: 'message', level: 'warn', step: stack.name, message });
      told.add(id);
      if (health !== 'deleting') await remove();
    }
    return twins.length === 0 || new NotYet(`the second ${mention(twins)} to go`);
  });
}
