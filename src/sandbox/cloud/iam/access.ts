import { accountId, ownerIamId } from '../../account/identity.js';
import type { Instance, Policy } from '../../account/model.js';
import { type Call, refuse } from '../http.js';
import { type Action, allowedBy, roleCrn } from './roles.js';
import { iamIdOfResourceKey } from './tokens.js';

/** A resource as policies describe it. A list spans resource groups, and so names none. */
export interface Target {
  serviceName?: string;
  serviceInstance?: string;
  resourceGroupId?: string | undefined;
  resourceType?: string;
  resource?: string;
}

export const instanceTarget = ({ service, id, resourceGroupId }: Instance): Target => ({
  serviceName: service,
  serviceInstance: id,
  resourceGroupId,
});

export const groupTarget = (id: string): Target => ({ resourceType: 'resource-group', resource: id });

type Grant = Pick<Policy, 'roles'> & { attributes: { name: string; value: string }[] };

function grantsOf(c: Call): Grant[] {
  const { account, caller } = c.var;
  const keys = account.tables.resourceKeys.all().filter((key) => iamIdOfResourceKey(key.id) === caller);
  return [
    ...account.tables.policies.where({ iamId: caller }),
    ...keys.map((key) => ({
      roles: key.role ? [key.role] : [],
      attributes: [{ name: 'serviceInstance', value: key.instanceId }],
    })),
  ];
}

function covers({ attributes }: Grant, target: Target): boolean {
  const values: Record<string, string | undefined> = {
    accountId,
    serviceType: target.serviceName && 'service',
    ...target,
  };
  const spansGroups = target.serviceName !== undefined && target.resourceGroupId === undefined;
  return attributes.every(({ name, value }) => values[name] === value || (name === 'resourceGroupId' && spansGroups));
}

export function may(c: Call, action: Action, target: Target): boolean {
  if (c.var.caller === ownerIamId) return true;
  const roles = allowedBy[action].map(roleCrn);
  return grantsOf(c).some((grant) => covers(grant, target) && grant.roles.some((role) => roles.includes(role)));
}

export function authorize(c: Call, action: Action, target: Target, code = 'forbidden'): void {
  if (may(c, action, target)) return;
  const what = target.serviceName ?? `resource group ${target.resource}`;
  refuse(403, code, `${c.var.caller} needs one of the roles ${allowedBy[action].join(', ')} on ${what}`);
}

export const onlyReads = (c: Call): boolean => c.req.method === 'GET' || c.req.method === 'HEAD';
