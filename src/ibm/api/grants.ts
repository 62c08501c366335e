import IamAccessGroupsV2 from '@ibm-cloud/platform-services/iam-access-groups/v2.js';
import type IamPolicyManagementV1 from '@ibm-cloud/platform-services/iam-policy-management/v1.js';
import * as z from 'zod';
import { allPages, listOf, pageOf } from './rest.js';
import type { Session } from './session.js';

const policy = z.object({
  resource: z
    .object({ attributes: listOf(z.object({ key: z.string(), operator: z.string(), value: z.unknown() })) })
    .optional(),
  control: z.object({ grant: z.object({ roles: listOf(z.object({ role_id: z.string() })) }) }),
});
const groupsPage = z.object({ total_count: z.number(), groups: listOf(z.object({ id: z.string() })) });
const startToken = z.object({ start: z.string().optional() }).transform((link) => link.start);

/** Roles, as CRNs, on the resources that have these attributes. */
export interface Grant {
  roles: string[];
  attributes: Record<string, unknown>;
}

/** The policies of the API key's holder and of its access groups. IAM leaves out those that the key may not read. */
export async function grantsOfCaller(
  session: Session,
  access: IamPolicyManagementV1,
): Promise<{ iamId: string; grants: Grant[] }> {
  const [accountId, iamId] = [await session.accountId(), await session.callerId()];
  const accessGroups = new IamAccessGroupsV2(session.clientOptions(session.iamUrl));

  const policiesOf = (subject: { iamId: string } | { accessGroupId: string }) =>
    allPages((start) =>
      session.call('IAM', 'list policies', pageOf('policies', policy, 'next', startToken), () =>
        access.listV2Policies({ accountId, ...subject, type: 'access', state: 'active', limit: 100, start }),
      ),
    );
  const groups = await allPages(async (token) => {
    const offset = Number(token ?? 0);
    const page = await session.call('IAM', 'list access groups', groupsPage, () =>
      accessGroups.listAccessGroups({ accountId, iamId, membershipType: 'all', limit: 100, offset }),
    );
    const seen = offset + page.groups.length;
    return { items: page.groups, next: page.groups.length && seen < page.total_count ? String(seen) : undefined };
  });

  const policies = await Promise.all([{ iamId }, ...groups.map(({ id }) => ({ accessGroupId: id }))].map(policiesOf));
  const grants = policies.flat().map(({ resource, control }) => ({
    roles: control.grant.roles.map(({ role_id }) => role_id),
    // A pattern may match anything, so it does not narrow the grant.
    attributes: Object.fromEntries(
      (resource?.attributes ?? [])
        .filter(({ operator }) => operator === 'stringEquals')
        .map(({ key, value }) => [key, value]),
    ),
  }));
  return { iamId, grants };
}
