import { distance } from 'fastest-levenshtein';

/** The known name that `typed` is most likely a slip for, if any is close. */
export function suggest(typed: string, known: readonly string[]): string | undefined {
  const [best] = known
    .map((name) => ({ name, edits: distance(typed.toLowerCase(), name.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  return best && best.edits <= Math.max(2, Math.floor(best.name.length / 4)) ? best.name : undefined;
}
