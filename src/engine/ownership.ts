import { ExitCode, InstallerError } from '../errors.js';
import type { Resource } from './kinds.js';
import { externalOwner, ownersIn, ownerTag, stageTag } from './tags.js';

export interface TagVerdict {
  verdict: 'ours' | 'kept';
  reason: string;
  stage: string;
  /** An exported stack made it. */
  external?: boolean;
}

/** What a resource's tags settle, if anything. Another owner's tag beats ours, and a stage tag beats `stage`. */
export function judgeByTags(tags: readonly string[], owner: string, stage: string): TagVerdict | undefined {
  const owners = ownersIn(tags);
  const other = owners.find((each) => each !== owner);
  if (other)
    return { verdict: 'kept', reason: `it is tagged ${ownerTag(other)}`, stage, external: other === externalOwner };
  if (owners.length === 0) return undefined;
  const tagged = tags.find((tag) => tag.startsWith(stageTag('')))?.slice(stageTag('').length);
  return { verdict: 'ours', reason: `it is tagged ${ownerTag(owner)}`, stage: tagged ?? stage };
}

/** For a kind's `match`, when someone else's resource has the name that we need. */
export function inTheWay({ kind, name, id }: Resource, why: string): InstallerError {
  return new InstallerError(ExitCode.infrastructure, `${kind} ${name} (${id}) already exists, and ${why}`, {
    next: 'Have its owner remove or rename it, then run the command again.',
  });
}
