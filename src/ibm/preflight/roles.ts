import type { Grant } from '../api/grants.js';

/** Each role includes those before it. */
const ladders = [
  ['Viewer', 'Operator', 'Editor', 'Administrator'],
  ['Reader', 'Writer', 'Manager'],
];
const accountManagement = ['iam-access-management', 'iam-groups', 'iam-identity'];

export interface Need {
  service: string;
  /** Any one of these, or a higher one. */
  roles: string[];
  /** Absent if the resource may be in any group. */
  groupId?: string | undefined;
}

function includesRole(crn: string, role: string): boolean {
  const ladder = ladders.find((each) => each.includes(role)) ?? [];
  return ladder.indexOf(crn.split(':').at(-1) ?? '') >= ladder.indexOf(role);
}

function namesService({ attributes }: Grant, service: string): boolean {
  const isManagement = accountManagement.includes(service);
  if (attributes.serviceName) return attributes.serviceName === service;
  if (attributes.service_group_id) return isManagement && attributes.service_group_id === 'IAM';
  if (attributes.serviceType === 'platform_service') return isManagement;
  return !isManagement && attributes.resourceType !== 'resource-group';
}

/** Errs towards yes: a custom role, or a policy for one instance or with conditions, may be just what is needed. */
export function mayHold(grants: readonly Grant[], { service, roles, groupId }: Need): boolean {
  return grants.some(
    (grant) =>
      namesService(grant, service) &&
      (!groupId || (grant.attributes.resourceGroupId ?? groupId) === groupId) &&
      grant.roles.some((crn) => crn.includes(':customRole:') || roles.some((role) => includesRole(crn, role))),
  );
}

/** Whether these are surely all that the caller has. A user may own the account, which takes no policy. */
export function areComplete(iamId: string, grants: readonly Grant[]): boolean {
  const readsAll = (service: string): boolean =>
    grants.some(
      (grant) =>
        namesService(grant, service) &&
        !grant.attributes.resource &&
        grant.roles.some((crn) => includesRole(crn, 'Viewer')),
    );
  return iamId.startsWith('iam-ServiceId-') && readsAll('iam-access-management') && readsAll('iam-groups');
}
