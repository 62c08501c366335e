import assert from 'node:assert/strict';
import { census, checkCluster, checkNoLocks, checkNoScratch } from './checks.ts';
import { Rig } from './rig.ts';

const commands = {
  create: 'create cluster --keep-bootstrap',
  'destroy bootstrap': 'destroy bootstrap',
  'destroy cluster': 'destroy cluster',
};

/** How often a step says what it waits for depends on the machine's speed. */
const counts = (event) => event.step !== undefined && event.type !== 'step-waiting' && !/Still /.test(event.message);

async function withRig(folder, platform, engine, use) {
  const rig = new Rig(folder, platform, engine);
  try {
    await rig.connect();
    await platform.prepare(rig);
    return await use(rig);
  } finally {
    await rig.close();
  }
}

/** What each command does when nothing goes wrong: the points at which it can be killed, and the account after it. */
export function rehearse(folder, platform) {
  return withRig(folder, platform, 'terraform', async (rig) => {
    const rehearsal = {};
    for (const [phase, command] of Object.entries(commands)) {
      rehearsal[phase] = { points: killPoints(await rig.ok(command)), census: await census(rig) };
    }
    return rehearsal;
  });
}

/** A step gets points by the root of its number of events, so that a talkative one does not take them all. */
function killPoints(events) {
  const totals = new Map();
  for (const { step } of events.filter(counts)) totals.set(step, (totals.get(step) ?? 0) + 1);
  return [...totals].flatMap(([step, total]) => {
    const length = Math.round(Math.sqrt(total));
    return Array.from({ length }, (_, index) => ({ step, nth: Math.ceil(((index + 0.5) / length) * total) }));
  });
}

/** On a rerun a step has less to say, and is then killed as it ends. */
function aimed(kill, points) {
  const { step, nth } = points[Math.floor((kill.at / 1000) * points.length)];
  let seen = 0;
  const isTime = (event) => counts(event) && event.step === step && (++seen === nth || event.type === 'step-finished');
  return { ...kill, isTime, step };
}

/** Plays one scenario, throws if a check fails, and returns what was killed. */
export function play(folder, platform, { engine, phases }, rehearsal) {
  return withRig(folder, platform, engine, async (rig) => {
    rig.note(JSON.stringify(phases, null, 2));
    const before = await rig.sandbox.inventory();
    const story = [];
    for (const [phase, command] of Object.entries(commands)) {
      const { faults, kills } = phases[phase];
      rig.setFaults(faults);
      const aims = kills.map((kill) => aimed(kill, rehearsal[phase].points));
      story.push(...(await persist(rig, command, aims, faults.fail?.length ?? 0)));
      rig.setFaults({});
      assert.deepEqual(await census(rig), rehearsal[phase].census);
      checkNoLocks(rig);
      checkNoScratch(rig);
      if (phase === 'destroy bootstrap') await checkCluster(rig, before);
    }
    assert.deepEqual(await rig.sandbox.inventory(), before);
    return story;
  });
}

/** Runs a command until it succeeds. It may fail once for each resource that fails, and never for a passing fault. */
async function persist(rig, command, kills, allowedFailures) {
  const story = [];
  for (let failures = 0; ;) {
    const [kill] = kills;
    const { exitCode, stderr, events, killed } = await rig.run(command, kill);
    if (exitCode === 0) return story;
    if (!killed) {
      assert.ok(exitCode === 4 && ++failures <= allowedFailures, `${command} exited ${exitCode}: ${stderr}`);
      continue;
    }
    kills.shift();
    story.push(`${killed.how} in ${kill.step}${kill.damage ? ', state damaged' : ''}`);
    // A signal can come so late that the process is already on its way out.
    const hadEnded = exitCode === undefined && events.some(({ type }) => type === 'summary' || type === 'error');
    if (killed.how.startsWith('SIG') && !hadEnded) {
      assert.ok(
        exitCode === 8 || (exitCode === 4 && ++failures <= allowedFailures),
        `${killed.how} gave exit code ${exitCode}: ${stderr}`,
      );
      assert.deepEqual(killed.survivors(), [], `${killed.how} left a child`);
    }
    if (kill.damage) rig.damage(kill.damage);
  }
}
