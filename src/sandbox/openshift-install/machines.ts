import { dataUrl, type Files, type Inputs, manifest, type PlatformParts, type Role, secret } from './assets.js';
import { domainOf } from './install-config.js';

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

export const masterNames = ({ config, infraId }: Inputs): string[] =>
  Array.from({ length: config.controlPlane.replicas }, (_, index) => `${infraId}-master-${index}`);

export function machineManifests(inputs: Inputs, parts: PlatformParts): Files {
  return {
    ...masters(inputs, parts),
    ...controlPlaneSet(inputs, parts),
    ...workers(inputs, parts),
    ...roleManifests(inputs, parts, 'master'),
    ...(inputs.config.compute[0] && roleManifests(inputs, parts, 'worker')),
  };
}

const machineSpec = (value: object | undefined) => ({ lifecycleHooks: {}, metadata: {}, providerSpec: { value } });

const labelsOf = ({ infraId }: Inputs, role: Role) => ({
  [`${label}cluster`]: infraId,
  [`${label}machine-role`]: role,
  [`${label}machine-type`]: role,
});

function masters(inputs: Inputs, parts: PlatformParts): Files {
  const labels = labelsOf(inputs, 'master');
  const machines = masterNames(inputs).map((name, index) => [
    `${prefix}cluster-api_master-machines-${index}.yaml`,
    manifest(
      'machine.openshift.io/v1beta1',
      'Machine',
      { namespace, name, labels },
      { spec: machineSpec(parts.masters[index]), status: {} },
    ),
  ]);
  return Object.fromEntries(machines);
}

function controlPlaneSet(inputs: Inputs, parts: PlatformParts): Files {
  if (!parts.controlPlaneSet) return {};
  const { providerSpec, failureDomains } = parts.controlPlaneSet;
  const labels = labelsOf(inputs, 'master');
  const machineType = 'machines_v1beta1_machine_openshift_io';
  return {
    [`${prefix}machine-api_master-control-plane-machine-set.yaml`]: manifest(
      'machine.openshift.io/v1',
      'ControlPlaneMachineSet',
      { namespace, name: 'cluster', labels: { [`${label}cluster`]: inputs.infraId } },
      {
        spec: {
          replicas: inputs.config.controlPlane.replicas,
          selector: { matchLabels: labels },
          state: 'Active',
          strategy: {},
          template: {
            machineType,
            [machineType]: { failureDomains, metadata: { labels }, spec: machineSpec(providerSpec) },
          },
        },
        status: {},
      },
    ),
  };
}

function workers(inputs: Inputs, parts: PlatformParts): Files {
  const cluster = { [`${label}cluster`]: inputs.infraId };
  const sets = parts.machineSets.map(({ name, replicas, providerSpec }, index) => {
    const matchLabels = { ...cluster, [`${label}machineset`]: name };
    const template = {
      metadata: { labels: { ...labelsOf(inputs, 'worker'), ...matchLabels } },
      spec: machineSpec(providerSpec),
    };
    return [
      `${prefix}cluster-api_worker-machineset-${index}.yaml`,
      manifest(
        'machine.openshift.io/v1beta1',
        'MachineSet',
        { namespace, name, labels: cluster },
        { spec: { replicas, selector: { matchLabels }, template }, status: { replicas: 0 } },
      ),
    ];
  });
  return Object.fromEntries(sets);
}

function roleManifests(inputs: Inputs, parts: PlatformParts, role: Role): Files {
  const ignition = { version: '3.2.0' };
  const machineConfig = (topic: string, spec: object): Files => ({
    [`${prefix}machineconfig_99-${role}-${topic}.yaml`]: manifest(
      'machineconfiguration.openshift.io/v1',
      'MachineConfig',
      { name: `99-${role}-${topic}`, labels: { 'machineconfiguration.openshift.io/role': role } },
      { spec: { config: { ignition }, ...spec } },
    ),
  });
  const { sshKey } = inputs.config;
  const tuning = Object.entries(parts.kernelArguments?.(role) ?? {}).flatMap(([topic, kernelArguments]) =>
    Object.entries(machineConfig(topic, { kernelArguments })),
  );
  return {
    [`${prefix}cluster-api_${role}-user-data-secret.yaml`]: secret(namespace, `${role}-user-data`, {
      disableTemplating: 'true\n',
      userData: pointerIgnition(inputs, role),
    }),
    ...(sshKey &&
      machineConfig('ssh', {
        config: { ignition, passwd: { users: [{ name: 'core', sshAuthorizedKeys: [sshKey] }] } },
      })),
    ...Object.fromEntries(tuning),
  };
}
