import { lookUpBorrowed } from '../../../stages/powervs/tasks/account.js';
import type { Invocation } from '../invocation.js';
import { openSite } from '../site.js';

export async function validate(invocation: Invocation): Promise<void> {
  const { offline = false } = invocation.options;
  const site = await openSite(invocation, offline ? 'check' : 'preview');
  const { domain, platform, publish, controlPlane, compute, machineNetwork, warnings } = site.config;
  if (!offline) {
    await site.platform.checkAccess();
    await lookUpBorrowed(site, site.config.name, await (await site.ibm()).resources.groupId(platform.resourceGroup));
  }
  const cluster = { domain, publish, zone: platform.zone, machineNetwork, controlPlane, compute };
  invocation.reporter.result({ valid: true, offline, cluster, settings: site.settings, warnings }, [
    `The config is valid${offline ? '' : ', and the account has what it names'}: ${domain} in ${platform.zone}, ${publish}, on ${machineNetwork}, with ${controlPlane.replicas} control plane and ${compute.replicas} worker machines.`,
  ]);
}
