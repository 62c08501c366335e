import IamIdentityV1 from '@ibm-cloud/platform-services/iam-identity/v1.js';
import IamPolicyManagementV1 from '@ibm-cloud/platform-services/iam-policy-management/v1.js';
import * as z from 'zod';
import { ExitCode, InstallerError } from '../../errors.js';
import { unlessGone } from './errors.js';
import { grantsOfCaller } from './grants.js';
import { allPages, linkTo, listOf, pageOf } from './rest.js';
import type { CallOptions, Session } from './session.js';

const serviceId = z.object({
  id: z.string(),
  iam_id: z.string(),
  crn: z.string(),
  name: z.string(),
  created_at: z.string().optional(),
});
export type ServiceId = z.infer<typeof serviceId>;

const apiKey = z.object({ id: z.string(), name: z.string(), iam_id: z.string() });
export type ApiKey = z.infer<typeof apiKey>;

const policy = z.object({ id: z.string(), description: z.string().optional(), state: z.string().optional() });
const roles = z.object({ service_roles: listOf(z.object({ display_name: z.string(), crn: z.string() })) });

export function iamClient(session: Session) {
  const identity = new IamIdentityV1(session.clientOptions(session.iamUrl));
  const access = new IamPolicyManagementV1(session.clientOptions(session.iamUrl));
  const call = <T>(
    name: string,
    reply: z.ZodType<T>,
    send: (accountId: string) => Promise<{ result: unknown }>,
    options?: CallOptions<T>,
  ) => session.call('IAM', name, reply, async () => send(await session.accountId()), options);

  const keys = (filter: { iamId: string } | { scope: string; type: string }) =>
    allPages((pagetoken) =>
      call('list API keys', pageOf('apikeys', apiKey, 'next', linkTo('pagetoken')), (accountId) =>
        identity.listApiKeys({ accountId, ...filter, pagesize: 100, pagetoken }),
      ),
    );

  async function deleteApiKey(id: string): Promise<void> {
    await unlessGone(call(`delete API key ${id}`, z.unknown(), () => identity.deleteApiKey({ id })));
  }

  return {
    ownGrants: () => grantsOfCaller(session, access),
    serviceIds: () =>
      allPages((pagetoken) =>
        call('list service IDs', pageOf('serviceids', serviceId, 'next', linkTo('pagetoken')), (accountId) =>
          identity.listServiceIds({ accountId, pagesize: 100, pagetoken }),
        ),
      ),
    serviceId: (id: string) => unlessGone(call(`get ${id}`, serviceId, () => identity.getServiceId({ id }))),
    async deleteServiceId(id: string): Promise<void> {
      await unlessGone(call(`delete ${id}`, z.unknown(), () => identity.deleteServiceId({ id })));
    },

    apiKeys: (iamId: string) => keys({ iamId }),
    /** The keys of all service IDs, which takes the right to manage them for the account. */
    serviceApiKeys: () => keys({ scope: 'account', type: 'serviceid' }),
    apiKey: (id: string) => unlessGone(call(`get API key ${id}`, apiKey, () => identity.getApiKey({ id }))),
    deleteApiKey,
    /** IAM shows the value only once, so a key whose reply was lost is deleted before the next attempt. */
    createApiKey: (iamId: string, name: string) =>
      call(
        `create API key ${name}`,
        z.object({ id: z.string(), apikey: z.string().min(1) }),
        (accountId) => identity.createApiKey({ accountId, iamId, name, storeValue: false }),
        {
          async recover() {
            for (const key of await keys({ iamId })) if (key.name === name) await deleteApiKey(key.id);
            return undefined;
          },
        },
      ),

    policies(iamId: string) {
      const next = z.object({ start: z.string().optional() }).transform((link) => link.start);
      return allPages((start) =>
        call('list policies', pageOf('policies', policy, 'next', next), (accountId) =>
          access.listPolicies({ accountId, iamId, limit: 100, start }),
        ),
      );
    },
    policy: (policyId: string) =>
      unlessGone(call(`get policy ${policyId}`, policy, () => access.getPolicy({ policyId }))),

    async serviceRoleCrn(serviceName: string, role: string): Promise<string> {
      const all = await call('list roles', roles, (accountId) => access.listRoles({ accountId, serviceName }));
      const found = all.service_roles.find((each) => each.display_name === role);
      if (!found) throw new InstallerError(ExitCode.infrastructure, `IAM has no role ${role} for ${serviceName}`);
      return found.crn;
    },
  };
}
