import { isSecret, readValues } from '../../engine/values.js';
import type { Invocation } from '../invocation.js';
import { table } from '../render/table.js';
import { openSite } from '../site.js';
import { oneOf } from '../stage-flags.js';

export async function output(invocation: Invocation): Promise<void> {
  const { reporter, args } = invocation;
  const site = await openSite(invocation, 'read');
  const { platform, state } = site;
  const { infraId } = await state.requireIdentity();
  const names = platform.steps
    .filter(({ stage }) => stage)
    .flatMap(({ outputs }) => outputs)
    .filter((name) => !isSecret(platform, name));
  const values: Record<string, unknown> = { infra_id: infraId, ...(await readValues(site, names)) };
  const show = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

  if (args[0] === undefined)
    return reporter.result(values, table(Object.entries(values).map(([name, value]) => [name, show(value)])));
  const value = values[oneOf('output', 'an output of the stages applied so far', args[0], Object.keys(values))];
  reporter.result(value, [show(value)]);
}
