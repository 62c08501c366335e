import { type Files, manifest } from '../assets.js';
import { clusterApiBasis, guestNamespace as namespace } from '../cluster-api.js';
import { masterNames } from '../machines.js';
import { regionOf } from './config.js';
import type { Inputs } from './lookups.js';
import { balancerNames, sizeOf } from './machines.js';

const apiVersion = 'infrastructure.cluster.x-k8s.io/v1beta2';

export function renderClusterApi(inputs: Inputs): Files {
  const { config, infraId: name, lookups } = inputs;
  const platform = config.platform.powervs;
  const { sysType: systemType, procType: processorType, processors, memoryGiB } = sizeOf(inputs, config.controlPlane);
  const guid = platform.serviceInstanceGUID;
  const serviceInstance = guid ? { id: guid } : { name: `${name}-power-iaas` };
  const machine = {
    serviceInstance,
    imageRef: { name: `rhcos-${name}` },
    systemType,
    processorType,
    processors,
    memoryGiB,
  };
  const machines = [`${name}-bootstrap`, ...masterNames(inputs)].map((machineName) => [
    `cluster-api/machines/10_inframachine_${machineName}.yaml`,
    manifest(apiVersion, 'IBMPowerVSMachine', { name: machineName }, { spec: machine }),
  ]);
  return {
    ...clusterApiBasis(name, apiVersion, 'IBMPowerVSCluster'),
    'cluster-api/02_powervs-cluster.yaml': manifest(
      apiVersion,
      'IBMPowerVSCluster',
      { namespace, name },
      {
        spec: {
          serviceInstance,
          zone: platform.zone,
          resourceGroup: { name: platform.powervsResourceGroup },
          vpc: { name: lookups.vpc?.name ?? `vpc-${name}`, region: platform.vpcRegion || regionOf(config).vpcRegion },
          transitGateway: { name: platform.tgName ?? `${name}-tg` },
          loadBalancers: balancerNames(inputs).map((balancer) => ({
            name: balancer,
            public: !balancer.endsWith('-int'),
          })),
        },
      },
    ),
    ...Object.fromEntries(machines),
  };
}
