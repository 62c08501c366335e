import rules from '../../../bindings/ibm.rules.json' with { type: 'json' };
import schema from '../../../bindings/ibm.schema.json' with { type: 'json' };
import type { Provider } from '../providers.js';
import { shapesOf } from '../schema.js';
import { bucket } from './bucket.js';
import { dnsRecord } from './dns.js';
import { endpointGateway } from './endpoint-gateway.js';
import { resourceTag, serviceId } from './iam.js';
import { balancer, listener, pool, poolMember } from './load-balancers.js';
import { machine } from './machine.js';
import { servicePolicy } from './policy.js';
import { dhcpServer, image, sshKey } from './power.js';
import { privateRecord } from './private-record.js';
import { serviceInstance } from './service-instance.js';
import { IbmSession } from './session.js';
import { transitConnection, transitGateway } from './transit.js';
import { securityGroup, securityRule, subnet, vpc } from './vpc.js';

export const provider: Provider<IbmSession> = {
  shapes: shapesOf(schema, rules),
  settings: ['ibmcloud_api_key', 'region', 'zone', 'max_retries', 'visibility'],
  heedsStop: true,
  async configure(surroundings, settings, stopped) {
    if (settings.visibility !== 'public')
      throw new Error("The sandbox's provider implements only the public visibility");
    return new IbmSession(surroundings, settings, stopped);
  },
  types: {
    ibm_cis_dns_record: dnsRecord,
    ibm_cos_bucket: bucket,
    ibm_dns_resource_record: privateRecord,
    ibm_iam_service_id: serviceId,
    ibm_iam_service_policy: servicePolicy,
    ibm_is_lb: balancer,
    ibm_is_lb_listener: listener,
    ibm_is_lb_pool: pool,
    ibm_is_lb_pool_member: poolMember,
    ibm_is_security_group: securityGroup,
    ibm_is_security_group_rule: securityRule,
    ibm_is_subnet: subnet,
    ibm_is_virtual_endpoint_gateway: endpointGateway,
    ibm_is_vpc: vpc,
    ibm_pi_dhcp: dhcpServer,
    ibm_pi_image: image,
    ibm_pi_instance: machine,
    ibm_pi_key: sshKey,
    ibm_resource_instance: serviceInstance,
    ibm_resource_tag: resourceTag,
    ibm_tg_connection: transitConnection,
    ibm_tg_gateway: transitGateway,
  },
};
