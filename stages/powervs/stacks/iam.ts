import { IamServiceId } from '../../../src/bindings/generated/providers/ibm/iam-service-id/index.js';
import { IamServicePolicy } from '../../../src/bindings/generated/providers/ibm/iam-service-policy/index.js';
import { ResourceTag } from '../../../src/bindings/generated/providers/ibm/resource-tag/index.js';
import { type Operator, operators, ownNames } from '../../../src/ibm/names.js';
import type { Resources } from '../declare.js';
import { tagged, vpcProvider } from './common.js';

const machineAccess = {
  'resource-group': ['Viewer'],
  is: ['Viewer', 'Operator', 'Editor'],
  'power-iaas': ['Viewer', 'Reader', 'Manager'],
};

/**
 * The roles that each operator's CredentialsRequest asks for, by service. They span the account, as ccoctl's do by
 * default: a DNS zone, workspace or VPC is often in another resource group than the cluster.
 */
const access: Record<Operator, Record<string, string[]>> = {
  'cloud-controller': machineAccess,
  'machine-api': machineAccess,
  ingress: { 'internet-svcs': ['Reader', 'Writer', 'Manager'], 'dns-svcs': ['Reader', 'Writer', 'Manager'] },
  'image-registry': {
    'resource-group': ['Viewer'],
    'cloud-object-storage': ['Viewer', 'Operator', 'Editor', 'Administrator', 'Reader', 'Writer'],
  },
  storage: { 'resource-group': ['Viewer'], 'power-iaas': ['Viewer', 'Operator', 'Editor', 'Reader', 'Manager'] },
};

const iam: Resources<'cluster', 'operator_iam_ids'> = (stack, { cluster }, tagging) => {
  vpcProvider(stack, cluster);

  const iamIds = operators.map((operator) => {
    const name = ownNames(cluster.infraId).serviceId(operator);
    const serviceId = new IamServiceId(stack, operator, {
      name,
      description: `The ${operator} operator of ${cluster.infraId}`,
    });
    // A service ID's own `tags` argument is never sent to IBM.
    new ResourceTag(stack, `${operator}_tags`, { resourceId: serviceId.crn, ...tagged(tagging) });
    for (const [service, roles] of Object.entries(access[operator])) {
      new IamServicePolicy(stack, `${operator}_${service}`, {
        iamId: serviceId.iamId,
        description: `${name} on ${service}`,
        roles,
        resources: service === 'resource-group' ? { resourceType: service } : { service },
      });
    }
    return [operator, serviceId.iamId];
  });

  return { operator_iam_ids: Object.fromEntries(iamIds) };
};
export default iam;
