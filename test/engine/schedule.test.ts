import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { lifecycleOverrides, selectedStages } from '../../src/cli/stage-flags.js';
import { withExternalStages } from '../../src/engine/external.js';
import { lifecyclesFor, schedule } from '../../src/engine/schedule.js';
import { producersOf } from '../../src/engine/values.js';
import { driver } from '../../stages/powervs/driver.js';
import { stageNames, stages } from '../../stages/stages.js';

const { steps } = driver;

const stepsOf = (...names) => steps.filter(({ stage }) => names.includes(stage)).map(({ name }) => name);
const foundation = stepsOf('iam', 'network', 'security');

async function scheduled(options, { done = [], file = {}, external = [], bootstrapped = false } = {}) {
  const state = { record: async (name) => (done.includes(name) ? { status: 'done' } : undefined) };
  const files = Object.fromEntries(external.map((stage) => [stage, ['outputs.json']]));
  const platform = await withExternalStages({ stages, steps }, state, files);
  const overrides = lifecycleOverrides(options, { lifecycles: file });
  const lifecycles = lifecyclesFor(stages, selectedStages(options), overrides);
  const frozen = stageNames.filter((stage) => overrides[stage] && overrides[stage] !== 'sync');
  const jobs = await schedule({ platform, state, emit: () => undefined }, { lifecycles, frozen, bootstrapped });
  return { jobs, lifecycles, platform, frozen };
}

async function stackLifecycles(...request) {
  const stacks = (await scheduled(...request)).jobs.filter(({ step, optional }) => step.kind === 'stack' && !optional);
  return Object.fromEntries(stacks.map(({ step, lifecycle }) => [step.stage, lifecycle]));
}

test('--stage syncs that stage, validates what it needs and leaves the rest', async () => {
  expect(await stackLifecycles({ stage: ['security'] }, { done: foundation })).toEqual({
    network: 'validate',
    security: 'sync',
  });
  expect(await stackLifecycles({})).toEqual(Object.fromEntries(stageNames.map((stage) => [stage, 'sync'])));
});

test('--lifecycle beats --allow-validate-fail, and both and --stage beat installer.yaml', async () => {
  const options = { stage: ['cluster'], allowValidateFail: ['iam', 'network'], lifecycle: ['network=sync'] };
  const file = { iam: 'sync', security: 'ignore', cluster: 'ignore' };
  expect(await stackLifecycles(options, { done: foundation, file })).toEqual({
    iam: 'warn',
    network: 'sync',
    cluster: 'sync',
  });
});

test.each([
  [{ stage: ['netwrk'] }, 'Did you mean network?'],
  [{ allowValidateFail: ['ima'] }, 'Did you mean iam?'],
  [{ lifecycle: ['iam=valdate'] }, 'Did you mean validate?'],
  [{ lifecycle: ['iam'] }, 'must have the form STAGE=MODE'],
])('%o is refused', async (options, message) => {
  await expect(scheduled(options)).rejects.toMatchObject({ exitCode: 3, message: expect.stringContaining(message) });
});

test.each(stages.flatMap(({ name, needs }) => needs.map((needed) => [name, needed])))(
  '%s alone names the command for a missing %s, whatever its lifecycle',
  async (stage, needed) => {
    const done = foundation.filter((name) => !stepsOf(needed).includes(name));
    // The machines take no value from the security groups, so they can do without.
    const modes = needed === 'security' && stage !== 'post-bootstrap' ? ['validate'] : ['validate', 'warn', 'ignore'];
    for (const mode of modes) {
      await expect(scheduled({ stage: [stage], lifecycle: [`${needed}=${mode}`] }, { done })).rejects.toMatchObject({
        exitCode: 4,
        next: `Run \`installer create cluster --stage ${needed}\`.`,
      });
    }
  },
);

test('no keys are minted for an iam stage that is only validated', async () => {
  const done = foundation.filter((name) => name !== 'operator-keys');
  await expect(scheduled({ stage: ['cluster'] }, { done })).rejects.toThrow('- iam');
});

test('any request is refused, or runs in the listed order with every input at hand and only synced stages changing', async () => {
  const requests = fc.record({
    stage: fc.subarray(stageNames),
    modes: fc.dictionary(fc.constantFrom(...stageNames), fc.constantFrom('sync', 'validate', 'warn', 'ignore')),
    applied: fc.subarray(stageNames, { minLength: 3 }),
    unfinished: fc.subarray(stepsOf(...stageNames), { maxLength: 2 }),
    external: fc.subarray(stageNames, { maxLength: 2 }),
    bootstrapped: fc.boolean(),
  });
  let accepted = 0;
  const holds = async ({ stage, modes, applied, unfinished, external, bootstrapped }) => {
    const ours = applied.filter((name) => !external.includes(name));
    const done = stepsOf(...ours).filter((name) => !unfinished.includes(name));
    const options = { stage, lifecycle: Object.entries(modes).map((pair) => pair.join('=')) };
    const result = await scheduled(options, { done, external, bootstrapped }).catch((error) => error);
    if (result instanceof Error)
      return void expect(result.next).toMatch(/^Run `installer create cluster( --stage [\w-]+)+`/);
    accepted++;

    const { jobs, lifecycles, platform, frozen } = result;
    const running = jobs.map(({ step }) => step);
    for (const [index, { step, lifecycle, optional, after }] of jobs.entries()) {
      expect(bootstrapped && step.afterBootstrap).toBeFalsy();
      // Other people's outputs are checked ahead of every stack. All else waits only for what is listed before it.
      for (const earlier of after) expect(earlier.external || running.indexOf(earlier) < index).toBe(true);
      if (step.external) expect(after.filter((earlier) => earlier.stage)).toEqual([]);
      for (const producer of producersOf(platform, step.inputs)) {
        if (running.includes(producer)) expect(after).toContain(producer);
        else if (!optional) expect(done).toContain(producer.name);
      }
      if (optional) expect(frozen).not.toContain(step.stage);
      else if (lifecycle === 'sync' && step.stage && !external.includes(step.stage))
        expect(lifecycles[step.stage]).toBe('sync');
      const needs =
        lifecycle === 'sync' && !step.external ? (stages.find(({ name }) => name === step.stage)?.needs ?? []) : [];
      for (const check of jobs.filter((job) => job.lifecycle !== 'sync' && needs.includes(job.step.stage)))
        expect(after).toContain(check.step);
    }
    const synced = platform.steps.filter(
      (step) => lifecycles[step.stage] === 'sync' && !(bootstrapped && step.afterBootstrap),
    );
    expect(running).toEqual(expect.arrayContaining(synced));
  };
  await fc.assert(fc.property(requests, holds), { seed: 3, numRuns: 200 });
  expect(accepted).toBeGreaterThan(50);
});
