export const operators = ['cloud-controller', 'machine-api', 'ingress', 'image-registry', 'storage'] as const;
export type Operator = (typeof operators)[number];

/** The names that we are free to choose. Those that the cluster depends on are read from its assets. */
export function ownNames(infraId: string) {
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
    ingressRule: (port: number) => `${infraId}-ingress-${port}`,
    storage: `${infraId}-cos`,
    bucket: `${infraId}-bootstrap-ign`,
    signingKey: `${infraId}-bootstrap-signing`,
    bootstrapMachine: `${infraId}-bootstrap`,
  };
}
