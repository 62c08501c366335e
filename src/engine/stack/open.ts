import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { inScratchFolder } from '../../scratch.js';
import type { Lock } from '../../state/locks.js';
import { type Configuration, type Message, parseState } from '../../terraform/formats.js';
import { Root } from '../../terraform/root.js';
import type { Pace } from '../../wait.js';
import type { ResourceAction } from '../events.js';
import type { Installation } from '../installation.js';
import type { Stack, Values } from '../steps.js';
import { setAsideIfUnreadable } from './states.js';

export interface Opening {
  configuration: Configuration;
  variables: Values;
  pace: Pace;
  /** Without the stack's lock, Terraform works on a copy of the state and can change nothing of ours. */
  lock?: Lock;
}

/** Lends a stack's initialised Terraform root. */
export async function withRoot<T>(
  installation: Installation,
  stack: Stack,
  opening: Opening,
  use: (root: Root) => Promise<T>,
): Promise<T> {
  const { configuration, variables, pace, lock } = opening;
  const { state } = installation;
  const key = state.terraformStateKey(stack.name);
  const terraform = await installation.terraform();

  return inScratchFolder(async (folder) => {
    if (lock) {
      await setAsideIfUnreadable(installation, stack);
      // We hold the stack's lock, so a lock of Terraform's own can only be that of a killed run.
      await state.store.remove(state.terraformLockKey(stack.name));
    } else {
      const content = await state.store.read(key);
      if (content && parseState(content)) await writeFile(join(folder, 'terraform.tfstate'), content);
    }
    const onMessage = relay(installation, stack, pace);
    const root = new Root({ terraform, folder, pace, onSpawn: lock?.noteTerraform, onMessage });
    await root.init(configuration, variables, lock && state.store.backend(key));
    return use(root);
  });
}

const pastTense: Record<string, ResourceAction> = { create: 'created', update: 'updated', delete: 'deleted' };

/** Turns Terraform's messages into our events. */
function relay({ emit }: Installation, { name: step }: Stack, pace: Pace): (message: Message) => void {
  const underWay = new Set<string>();
  return ({ type, hook, diagnostic, '@message': message, '@timestamp': at }) => {
    emit({
      type: 'message',
      level: diagnostic?.severity === 'warning' && !isAboutTargeting(message) ? 'warn' : 'debug',
      step,
      message,
    });
    if (!hook || !type.startsWith('apply_')) return;
    const resource = hook.resource.addr;
    const action = pastTense[hook.action ?? ''];
    if (type === 'apply_start') underWay.add(resource);
    else if (type !== 'apply_progress') underWay.delete(resource);
    if (type === 'apply_start' && action) emit({ type: 'resource-started', step, resource, at });
    if (type === 'apply_complete' && action) emit({ type: 'resource', step, action, resource, at });
    if (type === 'apply_errored' && !pace.signal.aborted)
      emit({ type: 'resource', step, action: 'failed', resource, at });
    const [oldest] = underWay;
    if (oldest) pace.waitingFor(underWay.size > 1 ? `${oldest} and ${underWay.size - 1} more` : oldest);
  };
}

/** Terraform warns of every `-target`, which is our choice and not the user's. */
const isAboutTargeting = (message: string): boolean => /Resource targeting|changes may be incomplete/.test(message);
