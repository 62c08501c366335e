import type { TerraformResourceLifecycle, TerraformStack } from 'cdktf';
import { IbmProvider } from '../../../src/bindings/generated/providers/ibm/provider/index.js';
import type { Tagging } from '../../../src/engine/steps.js';
import type { Cluster } from '../values.js';

/** For the VPC, and for the global services. */
export function vpcProvider(stack: TerraformStack, cluster: Cluster): IbmProvider {
  return new IbmProvider(stack, 'vpc-provider', { region: cluster.vpcRegion });
}

/** Power VS names its regions differently, and `region` picks the host for both services. */
export function powerProvider(stack: TerraformStack, cluster: Cluster, alias?: string): IbmProvider {
  return new IbmProvider(stack, 'power-provider', { region: cluster.region, zone: cluster.zone, alias });
}

/**
 * Tags a resource at creation. The provider reads tags back from a search index that lags, and would remove other
 * people's, so the installer keeps them through the tagging API.
 */
export function tagged({ tags, keptByInstaller }: Tagging): { tags: string[]; lifecycle?: TerraformResourceLifecycle } {
  return { tags, lifecycle: keptByInstaller ? { ignoreChanges: ['tags'] } : undefined };
}
