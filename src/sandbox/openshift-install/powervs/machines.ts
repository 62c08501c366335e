import type { Role } from '../assets.js';
import type { Pool } from './config.js';
import type { Inputs } from './lookups.js';

export function sizeOf({ config, lookups }: Inputs, pool: Pool) {
  return {
    memoryGiB: 32,
    processors: '0.5',
    procType: 'Shared',
    sysType: lookups.defaultSysType,
    ...config.platform.powervs.defaultMachinePlatform,
    ...pool.platform.powervs,
  };
}

export function balancerNames({ config, infraId }: Inputs): string[] {
  return [`${infraId}-loadbalancer-int`, ...(config.publish === 'External' ? [`${infraId}-loadbalancer`] : [])];
}

export function providerSpec(inputs: Inputs, role: Role, pool: Pool): object {
  const { infraId, config } = inputs;
  const guid = config.platform.powervs.serviceInstanceGUID;
  const size = sizeOf(inputs, pool);
  return {
    apiVersion: 'machine.openshift.io/v1',
    kind: 'PowerVSMachineProviderConfig',
    metadata: { creationTimestamp: null },
    serviceInstance: guid ? { type: 'ID', id: guid } : { type: 'Name', name: `${infraId}-power-iaas` },
    image: { type: 'Name', name: `rhcos-${infraId}` },
    network: { type: 'RegEx', regex: `^DHCPSERVER.*${infraId}.*_Private$` },
    keyPairName: `${infraId}-key`,
    userDataSecret: { name: `${role}-user-data` },
    credentialsSecret: { name: 'powervs-credentials' },
    systemType: size.sysType,
    processorType: size.procType,
    processors: size.processors,
    memoryGiB: size.memoryGiB,
    loadBalancers: role === 'master' ? balancerNames(inputs).map((name) => ({ name, type: 'Application' })) : undefined,
  };
}
