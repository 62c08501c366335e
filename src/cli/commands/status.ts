import { stages as allStages } from '../../../stages/stages.js';
import { type Status, statusOf } from '../../engine/status.js';
import { openPortWarning, sshAccessKey } from '../../gather/open-port.js';
import { describeHolder } from '../../state/holder.js';
import type { Invocation } from '../invocation.js';
import { withPlace } from '../next-command.js';
import { openState } from '../open-state.js';
import { table } from '../render/table.js';
import { sandboxDirOf, sandboxNotice } from '../sandbox-link.js';

/** Reads neither the config nor the steps' code, which would take several times as long as the rest. */
export async function status(invocation: Invocation): Promise<void> {
  const { options, reporter } = invocation;
  const state = await openState(invocation, { writes: false });
  // This is how a job with an empty directory gets auth/ without changing the cluster.
  if (state.store.shared)
    await (await import('../directory.js')).restoreDirectory(options.dir, state, { writes: true });
  const sandboxDir = await sandboxDirOf(options, state);
  if (sandboxDir) reporter.say('info', sandboxNotice(sandboxDir));
  if (await state.store.read(sshAccessKey)) reporter.say('warn', openPortWarning());

  const found = await statusOf(state, allStages);
  const next = nextCommand(found, { staged: await state.has('staged') });
  const { infraId, phase, bootstrap, stages, locks } = found;
  reporter.result({ ...found, next }, [
    ...table([
      ['Cluster:', infraId ?? 'none yet'],
      ['Phase:', phase],
      ['Bootstrap:', bootstrap],
      ['Next:', next ? withPlace(`\`${next}\``, options).slice(1, -1) : 'nothing'],
    ]),
    '',
    ...table(stages.map(({ name, status }) => [name, status])),
    ...locks.map(({ name, holder }) => `${name} is locked by ${describeHolder(holder)}`),
  ]);
}

/** `staged` if the last `create cluster` named its stages. */
function nextCommand({ phase, bootstrap, stages }: Status, { staged }: { staged: boolean }): string | null {
  const unfinished = stages.find(({ status }) => ['pending', 'incomplete', 'running'].includes(status));
  const build = `installer create cluster${staged ? ` --stage ${unfinished?.name}` : ''}`;
  if (phase === 'new') return 'installer create cluster';
  if (phase === 'destroying') return 'installer destroy cluster';
  if (phase === 'building') return build;
  if (phase === 'bootstrapping') return 'installer wait-for bootstrap-complete';
  if (bootstrap !== 'destroyed') return 'installer destroy bootstrap';
  if (unfinished?.status === 'incomplete') return build;
  return phase === 'installing' ? 'installer wait-for install-complete' : null;
}
