import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { regional, reserveAddresses } from '../../account/builders.js';
import { hex, vpcId } from '../../account/identity.js';
import type { EndpointGateway } from '../../account/model.js';
import { remove, update } from '../../account/operations.js';
import { type App, body, type Call, query, reference, refuse, text } from '../http.js';
import { startAndLimit } from '../paging.js';
import {
  groupFor,
  hrefOf,
  list,
  lookUp,
  nameOrRandom,
  referenceTo,
  requireAvailable,
  requireFreeName,
  resourceGroupField,
  resourceOf,
  resourceView,
} from './common.js';

/** The targets that the sandbox knows. All but DNS Services' end in the host that they serve. */
const targets = [
  /^iam-svcs:global:::endpoint:(private\.iam\.cloud\.ibm\.com)$/,
  /^cloud-object-storage:global:::endpoint:(s3\.direct\.[a-z-]+\.cloud-object-storage\.appdomain\.cloud)$/,
  /^resource-controller:global:::endpoint:(private\.resource-controller\.cloud\.ibm\.com)$/,
  /^is:[a-z-]+:::endpoint:([a-z-]+\.private\.iaas\.cloud\.ibm\.com)$/,
];

function hostOf(crn: string): string {
  const target = /^crn:v1:bluemix:public:(.*)$/.exec(crn)?.[1] ?? '';
  if (target === 'dns-svcs:global::::') return 'api.private.dns-svcs.cloud.ibm.com';
  const host = targets.map((pattern) => pattern.exec(target)?.[1]).find(Boolean);
  return host ?? refuse(400, 'endpoint_gateway_target_not_found', `${crn} is no target of an endpoint gateway`);
}

export function endpointGatewayRoutes(app: App, { tables, operations, faultFile }: Account): void {
  const { endpointGateways, securityGroups, subnets, vpcs } = tables;
  const gatewayOf = (c: Call) => resourceOf(c, endpointGateways, 'endpoint_gateway');
  const view = (c: Call, gateway: EndpointGateway) => ({
    ...resourceView(c, 'endpoint_gateway', gateway),
    dns_resolution_binding_mode: 'primary',
    health_state: 'ok',
    lifecycle_reasons: [],
    lifecycle_state: gateway.state,
    ips: gateway.ips.map(({ id, name, address, subnetId }) => ({
      ...{ id, name, address, resource_type: 'subnet_reserved_ip' },
      href: hrefOf(gateway.region, `subnets/${subnetId}/reserved_ips/${id}`),
    })),
    security_groups: gateway.securityGroupIds.map((id) =>
      referenceTo('security_group', lookUp(securityGroups, 'security_group', id)),
    ),
    service_endpoints: [gateway.host],
    target: { crn: gateway.targetCrn, resource_type: 'provider_cloud_service' },
    vpc: referenceTo('vpc', lookUp(vpcs, 'vpc', gateway.vpcId)),
  });

  app.post('/endpoint_gateways', async (c) => {
    const asked = await body(c, {
      name: nameOrRandom,
      vpc: reference,
      resource_group: resourceGroupField,
      target: z.strictObject({ crn: z.string(), resource_type: z.literal('provider_cloud_service') }),
      ips: z.array(z.strictObject({ subnet: reference })).default([]),
    });
    const resourceGroupId = groupFor(c, asked);
    const vpc = lookUp(vpcs, 'vpc', asked.vpc.id);
    const siblings = endpointGateways.where({ vpcId: vpc.id });
    const host = hostOf(asked.target.crn);
    const places = asked.ips.map(({ subnet }) => lookUp(subnets, 'subnet', subnet.id));
    requireAvailable(vpc);
    requireFreeName(siblings, asked.name);
    if (siblings.some((other) => other.host === host))
      refuse(409, 'endpoint_gateway_target_in_use', `The VPC already has an endpoint gateway for ${host}`);
    if (places.some((subnet) => subnet.vpcId !== vpc.id)) refuse(400, 'bad_field', 'A subnet is in another VPC');
    if (new Set(places.map(({ zone }) => zone)).size < places.length)
      refuse(400, 'bad_field', 'At most one reserved IP per zone is allowed');
    const gateway = endpointGateways.put({
      ...regional('endpoint-gateway', { name: asked.name, region: vpc.region, resourceGroupId }),
      ...{ vpcId: vpc.id, targetCrn: asked.target.crn, host, state: 'pending' },
      securityGroupIds: [vpc.defaultSecurityGroupId],
      ips: reserveAddresses(tables, places).map((ip) => ({ id: vpcId(), name: `unnamed-${hex(12)}`, ...ip })),
    });
    const state = faultFile.fails('ibm_is_virtual_endpoint_gateway', gateway.name) ? 'failed' : 'stable';
    operations.schedule(gateway, ['endpoint_gateway.create', update('endpointGateways', gateway.id, { state })]);
    return c.json(view(c, gateway), 201);
  });
  app.get('/endpoint_gateways', (c) => {
    const asked = query(c, { 'vpc.id': text, ...startAndLimit });
    return list(
      c,
      'endpoint_gateways',
      endpointGateways.where({ vpcId: asked['vpc.id'] }),
      (row) => view(c, row),
      asked,
    );
  });
  app.get('/endpoint_gateways/:id', (c) => c.json(view(c, gatewayOf(c))));
  app.delete('/endpoint_gateways/:id', (c) => {
    const gateway = gatewayOf(c);
    if (gateway.state !== 'deleting') {
      endpointGateways.update(gateway.id, { state: 'deleting' });
      operations.schedule(gateway, ['endpoint_gateway.delete', remove('endpointGateways', gateway.id)]);
    }
    return c.body(null, 202);
  });
}
