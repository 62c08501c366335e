import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { execa } from 'execa';

type Cell = string | number;

/** Results go to stdout as Markdown, and progress to stderr. */
export const print = (text: string): void => console.log(`${text}\n`);
export const progress = (text: string): void => console.error(text);

export function printTable(head: string[], rows: Cell[][]): void {
  print([head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n'));
}

export const times = (ratio: number): string => `${ratio.toFixed(2)}x`;

export async function printMachine(): Promise<void> {
  const [terraform] = (await execa('terraform', ['version'], { env: { CHECKPOINT_DISABLE: '1' } })).stdout.split('\n');
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  print(`${hardware}, ${process.platform}, Node ${process.version}, ${terraform}. Load ${loadavg()[0]} at the start.`);
}

/** The named entries, or all. */
export function select<T>(all: Record<string, T>, names: string[]): T[] {
  return (names.length ? names : Object.keys(all)).map((name) => {
    const entry = all[name];
    if (entry === undefined) throw new Error(`There is no "${name}". Choose from: ${Object.keys(all).join(', ')}.`);
    return entry;
  });
}
