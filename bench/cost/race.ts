import { secondsOf } from '../support/trial.js';

/** Each entry's median seconds. They take turns, so that a busy spell slows all alike, after one round to warm up. */
export async function race(entries: Map<string, () => Promise<unknown>>, rounds: number): Promise<[string, number][]> {
  for (const run of entries.values()) await run();
  const results = [...entries].map(([name, run]) => ({ name, run, samples: [] as number[] }));
  for (let round = 0; round < rounds; round++)
    for (const { run, samples } of results) samples.push(await secondsOf(run));
  return results.map(({ name, samples }) => [name, samples.toSorted((a, b) => a - b)[rounds >> 1] ?? 0]);
}
