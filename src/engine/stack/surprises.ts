import { ExitCode, InstallerError, listed } from '../../errors.js';
import type { StepRecord } from '../../state/cluster-state.js';
import type { Change, Configuration } from '../../terraform/formats.js';
import type { Platform } from '../installation.js';
import { isStack, type Values } from '../steps.js';
import { fingerprint, producerOf, withSecretsHashed } from '../values.js';
import type { AdoptingPlan } from './adoption.js';
import { resourcesOf } from './synthesize.js';

type FixedArguments = NonNullable<StepRecord['fixedArguments']>;

const notArguments = ['lifecycle', 'timeouts', 'depends_on', 'provider'];
const longestShown = 200;

/** The arguments whose changes Terraform is told to ignore, with their variables filled in. Tags are kept elsewhere. */
export function fixedArgumentsOf(
  platform: Platform,
  configuration: Configuration,
  variables: Values,
  tags: string[],
): FixedArguments {
  const shown = withSecretsHashed(platform, variables);
  const render = (value: unknown): string => {
    const text = JSON.stringify(value).replace(/"\$\{var\.(\w+)\}"/g, (_, name) => JSON.stringify(shown[name]));
    return text.length > longestShown ? fingerprint(text) : text;
  };
  const isRemade = (value: unknown): boolean =>
    Object.keys(variables).some((name) => value === `\${var.${name}}` && isMadeByUs(platform, name));
  return Object.fromEntries(
    resourcesOf(configuration).flatMap(({ address, type, body }) => {
      const ignored = (body.lifecycle as { ignore_changes?: 'all' | string[] } | undefined)?.ignore_changes ?? [];
      const fixed = Object.entries(body)
        .filter(([name]) => (ignored === 'all' ? !notArguments.includes(name) : ignored.includes(name)))
        .filter(([name]) => !platform.shapesOnlyNew?.(type, name))
        .filter(([, value]) => JSON.stringify(value) !== JSON.stringify(tags) && !isRemade(value));
      return fixed.length ? [[address, Object.fromEntries(fixed.map(([name, value]) => [name, render(value)]))]] : [];
    }),
  );
}

/**
 * Such a value changes only when we make its resource again, as we do an image that was deleted. No user could undo
 * that, and a machine that has booted does not need the new one.
 */
function isMadeByUs(platform: Platform, name: string): boolean {
  const producer = producerOf(platform, name);
  return isStack(producer) || !(producer.external || producer.always);
}

export interface IgnoredChange {
  address: string;
  /** Each as `name: old -> new`. */
  arguments: string[];
}

/** The changed inputs that Terraform would pass over in silence. A resource that is being made anew has none. */
export function ignoredChanges(
  before: FixedArguments,
  now: FixedArguments,
  plan: Pick<AdoptingPlan, 'changes'>,
): IgnoredChange[] {
  const madeAnew = plan.changes
    .filter(({ action }) => action === 'add' || action === 'replace')
    .map(({ address }) => address);
  return Object.entries(now).flatMap(([address, current]) => {
    const previous = before[address];
    if (!previous || madeAnew.includes(address)) return [];
    const changed = Object.keys(current).filter((name) => name in previous && previous[name] !== current[name]);
    return changed.length
      ? [{ address, arguments: changed.map((name) => `${name}: ${previous[name]} -> ${current[name]}`) }]
      : [];
  });
}

/** Stops an apply that would destroy a healthy resource, or pass over a changed input, unless the user may and does allow it. */
export function refuseSurprises(
  platform: Platform,
  plan: AdoptingPlan,
  ignored: IgnoredChange[],
  allowReplace: boolean,
  changedInputs: string[] = [],
): void {
  const surprises = [
    ...plan.changes
      .filter(
        (change) =>
          isDestructive(change) && !plan.failed.includes(change.address) && !platform.followsInputs(change.type),
      )
      .map(({ address, action, arguments: causes }) => ({
        address,
        what: action === 'remove' ? 'would be deleted' : `would be replaced for ${causes.join(', ')}`,
      })),
    ...ignored.map(({ address, arguments: changes }) => ({
      address,
      what: `cannot take this change in place: ${changes.join('; ')}`,
    })),
  ];
  const irreplaceable = surprises.some(({ address }) => platform.isIrreplaceable(address));
  if (surprises.length === 0 || (allowReplace && !irreplaceable)) return;
  // A long argument is shown only as a hash, which does not say what to undo.
  const isOpaque = changedInputs.length > 0 && surprises.some(({ what }) => what.includes('sha256:'));
  throw new InstallerError(
    ExitCode.config,
    listed(
      `an input has changed${isOpaque ? ` (${changedInputs.join(', ')})` : ''}, and nothing was applied:`,
      surprises.map(({ address, what }) => `${address} ${what}`),
    ),
    {
      next: irreplaceable
        ? `Undo the change. ${platform.irreplaceable} change only by \`installer destroy cluster\`.`
        : 'Undo the change, or accept it with --allow-replace.',
    },
  );
}

/** A replacement forced only by values that are not known yet follows from that of a parent, which is judged itself. */
function isDestructive({ action, planned, arguments: causes }: Change): boolean {
  return action === 'remove' || (action === 'replace' && causes.some((name) => name in planned));
}
