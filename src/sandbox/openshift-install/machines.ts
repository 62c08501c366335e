import { dataUrl, type Files, type Inputs, manifest, secret } from './assets.js';
import type { Pool } from './config-schema.js';
import { domainOf } from './install-config.js';

type Role = 'master' | 'worker';

const namespace = 'openshift-machine-api';
const prefix = 'openshift/99_openshift-';
const label = 'machine.openshift.io/cluster-api-';

/** master.ign and worker.ign. */
export function pointerIgnition({ config, rootCa }: Inputs, role: Role): string {
  return JSON.stringify({
    ignition: {
      config: { merge: [{ source: `https://api-int.${domainOf(config)}:22623/config/${role}` }] },
      security: { tls: { certificateAuthorities: [{ source: dataUrl(rootCa.cert) }] } },
      version: '3.2.0',
    },
  });
}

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

export const masterNames = ({ config, infraId }: Inputs): string[] =>
  Array.from({ length: config.controlPlane.replicas }, (_, index) => `${infraId}-master-${index}`);

export function machineManifests(inputs: Inputs): Files {
  return {
    ...masters(inputs),
    ...workers(inputs),
    ...roleManifests(inputs, 'master', inputs.config.controlPlane),
    ...(inputs.config.compute[0] && roleManifests(inputs, 'worker', inputs.config.compute[0])),
  };
}

const labelsOf = ({ infraId }: Inputs, role: Role) => ({
  [`${label}cluster`]: infraId,
  [`${label}machine-role`]: role,
  [`${label}machine-type`]: role,
});

function machineSpec(inputs: Inputs, role: Role, pool: Pool): object {
  const { infraId, config } = inputs;
  const guid = config.platform.powervs.serviceInstanceGUID;
  const size = sizeOf(inputs, pool);
  const value = {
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
  return { lifecycleHooks: {}, metadata: {}, providerSpec: { value } };
}

function masters(inputs: Inputs): Files {
  const { controlPlane } = inputs.config;
  const labels = labelsOf(inputs, 'master');
  const spec = machineSpec(inputs, 'master', controlPlane);
  const machines = masterNames(inputs).map((name, index) => [
    `${prefix}cluster-api_master-machines-${index}.yaml`,
    manifest('machine.openshift.io/v1beta1', 'Machine', { namespace, name, labels }, { spec, status: {} }),
  ]);
  const machineType = 'machines_v1beta1_machine_openshift_io';
  return {
    ...Object.fromEntries(machines),
    [`${prefix}machine-api_master-control-plane-machine-set.yaml`]: manifest(
      'machine.openshift.io/v1',
      'ControlPlaneMachineSet',
      { namespace, name: 'cluster', labels: { [`${label}cluster`]: inputs.infraId } },
      {
        spec: {
          replicas: controlPlane.replicas,
          selector: { matchLabels: labels },
          state: 'Active',
          strategy: {},
          template: { machineType, [machineType]: { metadata: { labels }, spec } },
        },
        status: {},
      },
    ),
  };
}

function workers(inputs: Inputs): Files {
  const cluster = { [`${label}cluster`]: inputs.infraId };
  const sets = inputs.config.compute.map((pool, index) => {
    const name = `${inputs.infraId}-${pool.name}`;
    const matchLabels = { ...cluster, [`${label}machineset`]: name };
    const template = {
      metadata: { labels: { ...labelsOf(inputs, 'worker'), ...matchLabels } },
      spec: machineSpec(inputs, 'worker', pool),
    };
    return [
      `${prefix}cluster-api_worker-machineset-${index}.yaml`,
      manifest(
        'machine.openshift.io/v1beta1',
        'MachineSet',
        { namespace, name, labels: cluster },
        { spec: { replicas: pool.replicas, selector: { matchLabels }, template }, status: { replicas: 0 } },
      ),
    ];
  });
  return Object.fromEntries(sets);
}

function roleManifests(inputs: Inputs, role: Role, pool: Pool): Files {
  const ignition = { version: '3.2.0' };
  const machineConfig = (topic: string, spec: object): Files => ({
    [`${prefix}machineconfig_99-${role}-${topic}.yaml`]: manifest(
      'machineconfiguration.openshift.io/v1',
      'MachineConfig',
      { name: `99-${role}-${topic}`, labels: { 'machineconfiguration.openshift.io/role': role } },
      { spec: { config: { ignition }, ...spec } },
    ),
  });
  const { smtLevel } = sizeOf(inputs, pool);
  return {
    [`${prefix}cluster-api_${role}-user-data-secret.yaml`]: secret(namespace, `${role}-user-data`, {
      disableTemplating: 'true\n',
      userData: pointerIgnition(inputs, role),
    }),
    ...machineConfig('ssh', {
      config: { ignition, passwd: { users: [{ name: 'core', sshAuthorizedKeys: [inputs.config.sshKey] }] } },
    }),
    ...machineConfig('multipath', {
      kernelArguments: ['rd.multipath=default', 'root=/dev/disk/by-label/dm-mpath-root'],
    }),
    ...(smtLevel && machineConfig('powersmt', { kernelArguments: [`smt-enabled=${smtLevel}`] })),
  };
}
