import ipaddr from 'ipaddr.js';
import type { PowerVsConfig } from '../../src/config/types.js';
import { isStack, type Step } from '../../src/engine/steps.js';
import { ExitCode, InstallerError } from '../../src/errors.js';
import { gatewayTargets, storageHost } from '../../src/ibm/endpoints.js';
import { privateRanges } from '../../src/ibm/private-vpc.js';
import type { Cluster, Values } from './values.js';

/** The values that only one kind of cluster has. */
const onlyFor: Record<PowerVsConfig['publish'], (keyof Values)[]> = {
  External: ['public_api_group_id', 'public_balancer_id', 'public_balancer_name', 'public_api_pool_id'],
  Internal: ['private_dns_additions', 'resolver_address'],
};

/** The steps without the other kind's values, and without those that give nothing else. */
export function stepsFor({ publish }: PowerVsConfig, steps: Step[]): Step[] {
  const absent: string[] = onlyFor[publish === 'External' ? 'Internal' : 'External'];
  const present = (names: readonly string[]) => names.filter((name) => !absent.includes(name));
  return steps
    .filter(({ outputs }) => outputs.length === 0 || present(outputs).length > 0)
    .map((step) => ({
      ...step,
      inputs: present(step.inputs),
      outputs: present(step.outputs),
      ...(isStack(step) && { variables: present(step.variables) }),
    }));
}

/** Declares what only a published cluster has. No step of an Internal one has these outputs, so none misses them. */
export const ifPublished = <Outputs extends object>({ publish }: Cluster, declare: () => Outputs): Outputs =>
  publish === 'External' ? declare() : ({} as Outputs);

/** Mirrors alone only say where images come from. A published cluster keeps its way out, as it needs public DNS. */
export const isDisconnected = ({ publish, mirrored }: PowerVsConfig): boolean => publish === 'Internal' && mirrored;

const overrideOf = ({ platform }: PowerVsConfig, service: string): string | undefined =>
  platform.serviceEndpoints.filter(({ name }) => name === service).map(({ url }) => new URL(url).host)[0];

/** None for a service that the config sends elsewhere. */
export function endpointGatewaysFor(config: PowerVsConfig): Cluster['endpointGateways'] {
  return (isDisconnected(config) ? gatewayTargets(config.platform) : [])
    .filter(({ services, host }) => services.some((service) => (overrideOf(config, service) ?? host) === host))
    .map(({ name, host, crn }) => ({ name, host, crn }));
}

/** Where the bootstrap machine fetches its Ignition, and through which proxy. */
export function routeToStorage(config: PowerVsConfig): { host: string; proxy: PowerVsConfig['proxy'] } {
  const { proxy, platform } = config;
  const direct = storageHost(platform.cosRegion, 'direct');
  const host =
    overrideOf(config, 'COS') ?? (isDisconnected(config) ? direct : storageHost(platform.cosRegion, 'public'));
  // The direct host is on IBM's own network, which the machine reaches and a proxy may not.
  if (!proxy || host !== direct || proxy.noProxy === '*') return { host, proxy };
  return { host, proxy: { ...proxy, noProxy: [proxy.noProxy, host].filter(Boolean).join(',') } };
}

/** The private ranges, and the machines if they are in none of those. */
export function privateClients({ machineNetwork }: Cluster): string[] {
  const [address] = ipaddr.IPv4.parseCIDR(machineNetwork);
  const isInside = privateRanges.some((range) => address.match(ipaddr.IPv4.parseCIDR(range)));
  return isInside ? privateRanges : [...privateRanges, machineNetwork];
}

/** A valid config may still ask for what the stacks do not build. */
export function refuseUnsupported({ platform }: PowerVsConfig): void {
  if (!platform.clusterOSImage) return;
  throw new InstallerError(
    ExitCode.config,
    'This installer does not build platform.powervs.clusterOSImage, which OpenShift does not apply to workers.',
  );
}

/** Only the manifests show whether a release gives a disconnected cluster private endpoints. */
export function refuseCutOff(config: PowerVsConfig, endpointNames: string[]): void {
  if (!isDisconnected(config) || config.proxy) return;
  const needed = [...gatewayTargets(config.platform).flatMap(({ services }) => services), 'Power'];
  const unreachable = needed.filter((service) => !endpointNames.includes(service));
  if (unreachable.length === 0) return;
  throw new InstallerError(
    ExitCode.config,
    `This release has the cluster call the public endpoints of ${unreachable.join(', ')}, which a disconnected one cannot reach.`,
    {
      next: 'Run `installer destroy cluster`. Then set proxy in install-config.yaml, or use a newer openshift-install.',
    },
  );
}
