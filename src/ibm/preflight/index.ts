import { once } from '../../once.js';
import { type Problem, runChecks } from '../../preflight.js';
import { findBorrowed } from '../borrowed.js';
import type { IbmCloud } from '../cloud.js';
import { checkAccess } from './access.js';
import { checkBorrowed } from './borrowed.js';
import type { Check, Context, Subject } from './check.js';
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

/** Changes nothing. */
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
  return runChecks(checks, context, skipped);
}
