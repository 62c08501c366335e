import { gatewayNames } from './endpoints.js';

export const operators = ['cloud-controller', 'machine-api', 'ingress', 'image-registry', 'storage'] as const;
export type Operator = (typeof operators)[number];

/** A CIDR as part of a name. */
export const dashed = (cidr: string): string => cidr.replace(/\W/g, '-');

/** The names that we are free to choose. Those that the cluster depends on are read from its assets. */
export function ownNames(infraId: string) {
  const endpointGateway = (service: string) => `${infraId}-vpe-${service}`;
  return {
    serviceId: (operator: Operator) => `${infraId}-operator-${operator}`,
    operatorKey: `${infraId}-operator-key`,
    dhcp: `${infraId}-network`,
    gateway: `${infraId}-tg`,
    vpcConnection: `tg-${infraId}-vpc`,
    workspaceConnection: `tg-${infraId}-workspace`,
    publicApiGroup: `${infraId}-sg-api-public`,
    privateApiGroup: `${infraId}-sg-api-private`,
    /** A rule on the VPC's default group, which the ingress balancer gets. */
    ingressRule: (port: number, source?: string) => `${infraId}-ingress-${port}${source ? `-${dashed(source)}` : ''}`,
    isIngressRule: (name: string) =>
      name.startsWith(infraId) && /^-ingress-(80|443)((-\d+){5})?$/.test(name.slice(infraId.length)),
    endpointGateway,
    isEndpointGateway: (name: string) => gatewayNames.map(endpointGateway).includes(name),
    storage: `${infraId}-cos`,
    bucket: `${infraId}-bootstrap-ign`,
    signingKey: `${infraId}-bootstrap-signing`,
    bootstrapMachine: `${infraId}-bootstrap`,
  };
}
