import { listed } from '../../errors.js';
import { includesAny, refusal, warning } from '../../preflight.js';
import { admits, anywhere, type Borrowed, ingressPorts } from '../borrowed.js';
import { privateRanges } from '../private-vpc.js';
import type { Check, Context } from './check.js';
import { areComplete, mayHold, type Need } from './roles.js';

interface Purpose extends Need {
  to: string;
  /** What the owner of a borrowed resource can add instead. */
  instead?: string[];
}

const operatorServices = ['is', 'power-iaas', 'internet-svcs', 'dns-svcs', 'cloud-object-storage'];

/** IAM shows a key only the policies and groups that it may read, so a missing role is often just a warning. */
export const checkAccess: Check = async (context) => {
  if (context.applying.length === 0) return [];
  const [{ iamId, grants }, purposes] = await Promise.all([context.cloud.iam.ownGrants(), purposesOf(context)]);
  const grantsAnything = mayHold(grants, { service: 'iam-access-management', roles: ['Administrator'] });
  const missing = [...(grantsAnything ? [] : granting(context)), ...purposes].filter((need) => !mayHold(grants, need));
  if (missing.length === 0) return [];

  const lines = missing.map(({ service, roles, to, instead }) => {
    const line = `${roles[0]} on ${service}, to ${to}`;
    return instead ? listed(`${line}. Or have its owner add:`, instead) : line;
  });
  return areComplete(iamId, grants)
    ? [refusal('IBMCLOUD_API_KEY', listed(`${iamId} lacks these roles:`, lines))]
    : [warning('IBMCLOUD_API_KEY', listed(`the policies that ${iamId} can read do not show these roles:`, lines))];
};

function granting({ applying }: Context): Purpose[] {
  const to = 'give the operators their policies';
  return applying.includes('iam') ? operatorServices.map((service) => ({ service, roles: ['Administrator'], to })) : [];
}

async function purposesOf(context: Context): Promise<Purpose[]> {
  const { applying, config } = context;
  const [groupId, borrowed] = await Promise.all([context.groupId(), context.borrowed()]);
  const need = (stacks: string[], service: string, role: string, to: string): Purpose[] =>
    includesAny(applying, ...stacks) ? [{ service, roles: [role], groupId, to }] : [];
  const dns = config.publish === 'External' ? 'internet-svcs' : 'dns-svcs';
  return [
    ...need(borrowed.workspace ? [] : ['workspace'], 'power-iaas', 'Editor', 'create the workspace'),
    ...need(
      ['workspace', 'image', 'network', 'bootstrap', 'cluster'],
      'power-iaas',
      'Manager',
      'work in the workspace',
    ),
    ...need(
      [...(borrowed.vpc ? [] : ['network']), 'security', 'load-balancers'],
      'is',
      'Editor',
      'create VPC resources',
    ),
    ...need(
      ['bootstrap-ignition'],
      'cloud-object-storage',
      'Administrator',
      'create storage and a key for bootstrap.ign',
    ),
    ...need(['bootstrap-ignition'], 'cloud-object-storage', 'Writer', 'upload bootstrap.ign'),
    ...need(['load-balancers'], dns, 'Writer', 'write the DNS records').map((each) => ({
      ...each,
      groupId: undefined,
    })),
    ...(applying.includes('network') ? await connecting(context, borrowed, groupId) : []),
    ...(applying.includes('security') ? await openingPorts(context, borrowed) : []),
  ];
}

async function connecting(
  { cloud }: Context,
  { gateway, vpc, workspace }: Borrowed,
  groupId: string,
): Promise<Purpose[]> {
  const need = { service: 'transit', roles: ['Editor', 'Manager'] };
  if (!gateway) return [{ ...need, groupId, to: 'create the transit gateway' }];
  const instead = [
    !gateway.connected.vpc && `a vpc connection to ${vpc?.crn ?? 'a VPC that you then name in vpcName'}`,
    !gateway.connected.workspace &&
      `a power_virtual_server connection to ${workspace?.crn ?? 'a workspace that you then name in serviceInstanceGUID'}`,
  ].filter((line) => line !== false);
  if (instead.length === 0) return [];
  const found = await cloud.transit.gateways.get(gateway.id);
  return [{ ...need, groupId: found?.resource_group?.id, to: `change transit gateway ${found?.name}`, instead }];
}

async function openingPorts({ cloud, config }: Context, { vpc }: Borrowed): Promise<Purpose[]> {
  if (!vpc) return [];
  const group = await cloud.vpc(config.platform.vpcRegion).groups.get(vpc.defaultGroupId);
  const instead = (config.publish === 'External' ? [anywhere] : privateRanges).flatMap((source) =>
    ingressPorts
      .filter((port) => !group?.rules.some((rule) => admits(rule, port, source)))
      .map((port) => `an inbound rule for TCP port ${port} from ${source}`),
  );
  if (instead.length === 0) return [];
  const to = `change the VPC's default security group ${vpc.defaultGroupId}`;
  return [{ service: 'is', roles: ['Editor'], groupId: group?.resource_group.id, to, instead }];
}
