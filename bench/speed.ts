import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import pLimit from 'p-limit';
import { positiveNumber } from '../src/cli/options.js';
import type { Sandbox } from '../src/sandbox/host/client.js';
import { breakdown, type Stretch } from './speed/breakdown.js';
import { type Row, rows } from './speed/rows.js';
import { print, printMachine, printTable, progress, select, times } from './support/report.js';
import { replay, secondsOf, Trial } from './support/trial.js';

const program = new Command('npm run bench --')
  .argument('[rows...]', `some of: ${Object.keys(rows).join(', ')}`)
  .option('--speed <factor>', "the sandbox's speed", positiveNumber, 10)
  .option('--serial', 'one run at a time, not side by side')
  .option('--no-baseline', 'measure only the installer')
  .option('--timelines <dir>', "keep the installer's timelines there")
  .parse();
const options = program.opts<{ speed: number; serial?: boolean; baseline: boolean; timelines?: string }>();
const { speed } = options;
const chosen = select(rows, program.args);

const setUpSpeed = 1000;
/** A run is busiest at its start, so the next one keeps clear of that. */
const headStartMs = 150_000 / speed;
const inTurn = pLimit(1);

/** Set-ups and starts take turns. After its head start a run mostly waits, and the next may begin. */
function onOwnAccount<T>(row: Row, measure: (trial: Trial, sandbox: Sandbox) => Promise<T>): Promise<T> {
  return Trial.with(row, async (trial) => {
    const sandbox = await inTurn(async () => {
      await trial.holdSandbox(setUpSpeed);
      await row.setUp?.(trial);
      await rm(join(trial.dir, 'timelines'), { recursive: true, force: true });
      return trial.holdSandbox(speed);
    });
    // This queues behind every set-up, so none of them competes with a measured run.
    const { result } = await inTurn(async () => {
      progress(`${row.title}: a run starts`);
      const result = measure(trial, sandbox);
      await (options.serial ? result : Promise.race([result, sleep(headStartMs)]));
      return { result };
    });
    return result;
  });
}

const ours = (row: Row): Promise<Stretch[]> =>
  onOwnAccount(row, async (trial) => {
    const from = Date.now();
    const stdout = await trial.installer(
      ...row.command,
      '--json',
      '--log-level',
      'debug',
      '--sandbox-speed',
      `${speed}`,
    );
    const to = Date.now();
    if (options.timelines) await cp(join(trial.dir, 'timelines'), options.timelines, { recursive: true });
    return breakdown({ from, to }, replay(stdout).steps);
  });

async function baseline(row: Row): Promise<number | undefined> {
  const prepare = row.baseline;
  return (
    prepare && onOwnAccount(row, async (trial, sandbox) => speed * (await secondsOf(await prepare(trial, sandbox))))
  );
}

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);
const simulated = (milliseconds: number): number => Math.round((milliseconds * speed) / 1000);
const waitedIn = ({ waits }: Stretch): number => sum(waits.map(({ length }) => length));

function printBreakdown({ title, floor }: Row, stretches: Stretch[]): void {
  const waited = sum(stretches.map(waitedIn));
  const own = simulated(sum(stretches.map(({ total }) => total)) - waited);
  const parts = Object.entries(floor).map((part) => part.join(' '));
  const late = simulated(waited) - sum(Object.values(floor));
  print(
    `${title}. The floor is ${parts.join(', ')}. Beyond it, ${own} s are the installer's and Terraform's own, and ${late} s are further operations and the delay of polls.`,
  );
  printTable(
    ['On the critical path', 'Seconds', 'Own', 'Waiting for the cloud'],
    stretches.map((stretch) => [
      stretch.name,
      simulated(stretch.total),
      simulated(stretch.total - waitedIn(stretch)),
      stretch.waits.map(({ label, length }) => `${label} ${simulated(length)}`).join(', '),
    ]),
  );
}

await printMachine();
const baselines = Promise.all(options.baseline ? chosen.map(baseline) : []);
const [theirs, measured] = await Promise.all([baselines, Promise.all(chosen.map(ours))]);
const way = options.serial ? 'one at a time' : 'side by side';
print(`Simulated seconds at speed ${speed}. The runs went ${way}, each on an account of its own.`);
printTable(
  ['Run', 'Floor', 'Target', 'Installer', 'Target met', 'Baseline', 'Baseline / installer'],
  chosen.map(({ title, floor, target }, index) => {
    const seconds = simulated(sum(measured[index]?.map(({ total }) => total) ?? []));
    const other = theirs[index];
    const compared = other ? [Math.round(other), times(other / seconds)] : ['none', ''];
    const isMet = target === undefined ? '' : seconds <= target ? 'yes' : 'no';
    return [title, sum(Object.values(floor)), target ?? 'none', seconds, isMet, ...compared];
  }),
);
for (const [index, row] of chosen.entries()) printBreakdown(row, measured[index] ?? []);
