import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import pLimit from 'p-limit';
import { play, rehearse } from './play.ts';
import { platforms, scenarioOf } from './scenario.ts';

function count(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a positive integer.');
  return Number(text);
}

const program = new Command('chaos')
  .description('Installs and destroys a cluster in the sandbox for each seed, through random faults and kills')
  .addOption(new Option('--platform <name>', 'the platform').choices(Object.keys(platforms)).default('powervs'))
  .option('--from <seed>', 'the first seed', count, 1)
  .option('--to <seed>', 'the last seed (default: the first)', count)
  .option('--jobs <count>', 'seeds at a time', count, 1)
  .parse();
const { from, to = from, jobs, platform: name } = program.opts();
const platform = platforms[name];
if (to < from) program.error('--to is below --from.');

const newFolder = (label) => mkdtempSync(join(tmpdir(), `chaos-${label}-`));
const rehearsalFolder = newFolder('rehearsal');
const rehearsal = await rehearse(rehearsalFolder, platform);
rmSync(rehearsalFolder, { recursive: true });

async function passes(seed) {
  const scenario = await scenarioOf(platform, seed);
  const folder = newFolder(seed);
  const start = performance.now();
  const heading = (verdict) =>
    `seed ${seed} ${scenario.engine} ${verdict} ${Math.round((performance.now() - start) / 1000)}s`;
  try {
    const story = await play(folder, platform, scenario, rehearsal);
    console.log(`${heading('passed')}: ${story.join('; ')}`);
    rmSync(folder, { recursive: true, maxRetries: 5 });
    return true;
  } catch (error) {
    console.log(
      `${heading('FAILED')}: ${error.message}\n  Kept ${folder}; start with its chaos.log.\n  Repeat with: npm run chaos -- --platform ${name} --from ${seed}`,
    );
    return false;
  }
}

const limit = pLimit(jobs);
const seeds = Array.from({ length: to - from + 1 }, (_, index) => from + index);
const passed = (await Promise.all(seeds.map((seed) => limit(() => passes(seed))))).filter(Boolean).length;
console.log(`${passed} of ${seeds.length} seeds passed`);
process.exitCode = passed === seeds.length ? 0 : 1;
