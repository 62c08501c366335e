import { emptyState, parseState, type State } from '../../terraform/formats.js';
import type { Installation } from '../installation.js';
import type { Kind } from '../kinds.js';
import { isStack, type Stack } from '../steps.js';

type Source = Pick<Installation, 'state' | 'platform'>;

/** A state that is absent or unreadable counts as empty. */
export async function readState({ state }: Source, stack: Stack): Promise<State> {
  const content = await state.store.read(state.terraformStateKey(stack.name));
  return (content && parseState(content)) ?? emptyState;
}

/** Moves an unreadable state out of Terraform's way. Adoption then rebuilds it from the cloud. */
export async function setAsideIfUnreadable({ state, emit }: Installation, stack: Stack): Promise<void> {
  const key = state.terraformStateKey(stack.name);
  const content = await state.store.read(key);
  if (!content || parseState(content)) return;
  // A killed OpenTofu leaves an empty file, in which there is nothing to keep.
  if (content.length) {
    const aside = `${key}.unreadable-${Date.now()}`;
    await state.store.write(aside, content);
    emit({ type: 'message', level: 'warn', step: stack.name, message: `set its unreadable state aside as ${aside}` });
  }
  await state.store.remove(key);
}

/** The kinds table, told which IDs our states hold. */
export async function kindsOf(source: Source): Promise<Kind[]> {
  const states = await Promise.all(source.platform.steps.filter(isStack).map((stack) => readState(source, stack)));
  const held = states.flatMap(({ entries }) => entries.map(({ attributes }) => attributes));
  return source.platform.kinds(new Set(held.map(({ id }) => String(id))), held);
}

export function kindFor(kinds: Kind[], type: string): Kind {
  const kind = kinds.find((candidate) => candidate.type === type);
  if (!kind) throw new Error(`The kinds table has no row for ${type}`);
  return kind;
}
