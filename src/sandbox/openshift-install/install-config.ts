import { parse } from 'yaml';
import { ExitCode, InstallerError, messageOf } from '../../errors.js';
import { powerZones } from '../account/regions.js';
import { configSchema, type DecodedConfig } from './config-schema.js';
import { asGoDecodes } from './decode.js';
import type { Invocation } from './invocation.js';
import { type Region, regionNamed } from './regions.js';

export type InstallConfig = ReturnType<typeof withDefaults>;

export const domainOf = (config: InstallConfig): string =>
  `${config.metadata.name}.${config.baseDomain.replace(/\.$/, '')}`;

export const regionOf = (config: InstallConfig): Region => regionNamed(config.platform.powervs.region);

export function loadInstallConfig(source: string, invocation: Invocation): InstallConfig {
  try {
    const config = withDefaults(decode(source, invocation), invocation);
    validate(config);
    return config;
  } catch (error) {
    throw new InstallerError(
      ExitCode.config,
      `failed to load asset "Install Config": failed to create install config: invalid "install-config.yaml" file: ${messageOf(error)}`,
    );
  }
}

function decode(source: string, { release, env, log }: Invocation): DecodedConfig {
  const unknown: string[] = [];
  // Pretty errors would quote the file, and with it the pull secret.
  const data = asGoDecodes(configSchema, parse(source, { version: '1.1', prettyErrors: false }), unknown);
  if (unknown.length > 0) {
    const problem = `error unmarshaling JSON: while decoding JSON: json: unknown field "${unknown[0]}"`;
    if (release.minor >= 22 && !env.OPENSHIFT_INSTALL_INVOKER) throw new Error(problem);
    log('warning', `failed to parse first occurrence of unknown field: ${problem}`);
  }
  const result = configSchema.safeParse(data);
  if (result.success) return result.data;
  throw new Error(result.error.issues.map((issue) => `${issue.path.join('.')}: ${issue.message}`).join(', '));
}

function withDefaults(config: DecodedConfig, { release }: Invocation) {
  const { type, machineCIDR, serviceCIDR, clusterNetworks, ...networking } = config.networking;
  const { powervs } = config.platform;
  const zone = powerZones.get(powervs.zone);
  if (!zone) throw new Error(`platform.powervs.zone: Unsupported value: "${powervs.zone}"`);
  const architecture = release.architecture === 'multi' ? 'amd64' : release.architecture;
  const podNetworks = networking.clusterNetwork ?? clusterNetworks ?? [{ cidr: '10.128.0.0/14', hostPrefix: 23 }];
  return {
    ...config,
    apiVersion: 'v1',
    controlPlane: { architecture, ...config.controlPlane, name: 'master' },
    compute: config.compute.map((pool) => ({ architecture, ...pool })),
    networking: {
      ...networking,
      networkType: networking.networkType ?? type ?? 'OVNKubernetes',
      machineNetwork: networking.machineNetwork ?? [{ cidr: machineCIDR ?? '192.168.0.0/24' }],
      serviceNetwork: networking.serviceNetwork ?? [serviceCIDR ?? '172.30.0.0/16'],
      clusterNetwork: podNetworks.map(({ cidr, hostPrefix, hostSubnetLength = 0 }) => ({
        cidr,
        hostPrefix: hostPrefix ?? 32 - hostSubnetLength,
      })),
    },
    platform: { powervs: { ...powervs, region: powervs.region || zone.region } },
  };
}

function validate(config: InstallConfig): void {
  regionOf(config);
  if (config.controlPlane.replicas === 0) throw new Error('controlPlane.replicas: Invalid value: 0');
  for (const { name, architecture } of [config.controlPlane, ...config.compute]) {
    if (architecture !== 'ppc64le') throw new Error(`${name} pool: architecture: Unsupported value: "${architecture}"`);
  }
  for (const { cidr } of config.networking.machineNetwork) {
    if (!cidr.endsWith('/24')) throw new Error(`networking.machineNetwork: Invalid value: "${cidr}": must be a /24`);
  }
}
