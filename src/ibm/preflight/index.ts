import { once } from '../../once.js';
import { findBorrowed } from '../borrowed.js';
import type { IbmCloud } from '../cloud.js';
import { checkAccess } from './access.js';
import { checkBorrowed } from './borrowed.js';
import { type Check, type Context, type Problem, problemFrom, type Subject } from './check.js';
import { checkDns } from './dns.js';
import { checkOverlap } from './overlap.js';
import { checkQuotas } from './quotas.js';
import { checkZone } from './zone.js';

const checks = {
  access: checkAccess,
  zone: checkZone,
  borrowed: checkBorrowed,
  dns: checkDns,
  overlap: checkOverlap,
  quotas: checkQuotas,
} satisfies Record<string, Check>;

export const checkNames = Object.keys(checks);

/** Runs the checks side by side, and changes nothing. One that cannot be made gives a warning. */
export async function accountProblems(
  cloud: IbmCloud,
  subject: Subject,
  skipped: readonly string[] = [],
): Promise<Problem[]> {
  const { platform, name } = subject.config;
  const infraId = subject.facts?.infraId ?? name;
  const groupId = once(() => cloud.resources.groupId(platform.resourceGroup));
  // Only a workspace is compared with the group, so a wrong group need not hold up the other checks.
  const borrowed = once(async () =>
    findBorrowed(cloud, { ...platform, infraId, resourceGroupId: platform.workspaceGuid ? await groupId() : '' }),
  );
  const context: Context = { ...subject, cloud, infraId, groupId, borrowed };

  const results = await Promise.all(
    Object.entries(checks)
      .filter(([check]) => !skipped.includes(check))
      .map(([check, run]) => run(context).catch((error) => problemFrom(check, error))),
  );
  // A look-up that several checks share fails them all in the same words.
  return [...new Map(results.flat().map((problem) => [problem.message, problem])).values()];
}
