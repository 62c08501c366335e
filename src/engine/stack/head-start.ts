import { isDeepStrictEqual } from 'node:util';
import { once } from '../../once.js';
import type { StepRecord } from '../../state/cluster-state.js';
import { silently } from '../../wait.js';
import type { Installation } from '../installation.js';
import type { Stack, Values } from '../steps.js';
import { readInputs, withSecretsHashed } from '../values.js';
import { tagsOf } from './desired.js';
import { differencesOf } from './differences.js';
import { kindsOf } from './states.js';

/** Plans the stacks that were applied before all at once, instead of each after those that it needs. */
export class HeadStart {
  /** A stack's record, if the plan found that it still holds. */
  private readonly checks = new Map<Stack, Promise<StepRecord | undefined>>();
  private readonly kinds = once(() => kindsOf(this.installation));

  constructor(
    private readonly installation: Installation,
    stacks: Stack[],
  ) {
    // The stack's own turn meets the same error, and reports it.
    for (const stack of stacks)
      this.checks.set(
        stack,
        this.check(stack).catch(() => undefined),
      );
  }

  /** Whether the stack has nothing to do. It must be locked, so that its record cannot change. */
  async foundUnchanged(stack: Stack, inputs: Values): Promise<boolean> {
    const checked = await this.checks.get(stack);
    return checked !== undefined && isDeepStrictEqual(checked, await this.recordFor(stack, inputs));
  }

  async finish(): Promise<void> {
    await Promise.all(this.checks.values());
  }

  private async check(stack: Stack): Promise<StepRecord | undefined> {
    const { installation } = this;
    const inputs = await readInputs(installation, stack);
    const record = await this.recordFor(stack, inputs);
    if (!record) return undefined;
    const pace = silently(installation.pacing);
    const differences = await differencesOf(installation, stack, inputs, pace, await this.kinds());
    return differences.length === 0 ? record : undefined;
  }

  /** The record of a finished apply with these inputs, and with today's tags and outputs. */
  private async recordFor(stack: Stack, inputs: Values): Promise<StepRecord | undefined> {
    const { state, platform } = this.installation;
    const record = await state.record(stack.name);
    // A killed run's lock is cleared by the stack's own turn.
    if (record?.status !== 'done' || (await state.store.read(state.terraformLockKey(stack.name)))) return undefined;
    const { wanted } = await tagsOf(this.installation, stack);
    const isCurrent = isDeepStrictEqual(
      [record.inputs, record.tags, Object.keys(record.outputs ?? {})],
      [withSecretsHashed(platform, inputs), wanted, stack.outputs],
    );
    return isCurrent ? record : undefined;
  }
}
