import { type Status, statusOf } from '../../engine/status.js';
import { describeHolder } from '../../state/holder.js';
import type { Invocation } from '../invocation.js';
import { withPlace } from '../next-command.js';
import { table } from '../render/table.js';
import { openSite } from '../site.js';

export async function status(invocation: Invocation): Promise<void> {
  const found = await statusOf(await openSite(invocation, 'read'));
  const next = nextCommand(found);
  const { infraId, phase, bootstrap, stages, locks } = found;
  invocation.reporter.result({ ...found, next }, [
    ...table([
      ['Cluster:', infraId ?? 'none yet'],
      ['Phase:', phase],
      ['Bootstrap:', bootstrap],
      ['Next:', next ? withPlace(`\`${next}\``, invocation.options).slice(1, -1) : 'nothing'],
    ]),
    '',
    ...table(stages.map(({ name, status }) => [name, status])),
    ...locks.map(({ name, holder }) => `${name} is locked by ${describeHolder(holder)}`),
  ]);
}

function nextCommand({ phase, bootstrap, stages }: Status): string | null {
  const unfinished = stages.find(({ status }) => ['pending', 'incomplete', 'running'].includes(status));
  if (phase === 'new') return 'installer create cluster';
  if (phase === 'destroying') return 'installer destroy cluster';
  if (phase === 'building') return `installer create cluster --stage ${unfinished?.name}`;
  if (phase === 'bootstrapping') return 'installer wait-for bootstrap-complete';
  if (bootstrap !== 'destroyed') return 'installer destroy bootstrap';
  return phase === 'installing' ? 'installer wait-for install-complete' : null;
}
