import { execa } from 'execa';
import { print, printTable, times } from '../support/report.js';
import { main, Trial } from '../support/trial.js';
import { race } from './race.js';

const rounds = 21;

export function costOfStartUp(): Promise<void> {
  return Trial.with({}, async (trial) => {
    await trial.installer('create', 'cluster', '--no-wait');
    await trial.installer('sandbox', 'stop');
    const node =
      (...args: string[]) =>
      () =>
        execa(process.execPath, args, { env: trial.env, extendEnv: false });
    const medians = await race(
      new Map([
        ['node -e 0', node('-e', '0')],
        ['installer --help', node(main, '--help')],
        ['installer --version', node(main, '--version')],
        ['installer status', node(main, 'status', '--dir', trial.dir)],
      ]),
      rounds,
    );
    const bare = medians[0]?.[1] ?? 0;
    print(`Start-up, as the median of ${rounds} runs.`);
    printTable(
      ['Command', 'Milliseconds', 'Against Node alone'],
      medians.map(([name, seconds]) => [`\`${name}\``, Math.round(seconds * 1000), times(seconds / bare)]),
    );
  });
}
