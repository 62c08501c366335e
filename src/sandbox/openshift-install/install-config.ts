import type * as z from 'zod';
import type { DecodedConfig } from './config-schema.js';
import { asGoDecodes } from './decode.js';
import type { Invocation } from './invocation.js';
import type { Release } from './release.js';

/** What the configs of all platforms share, with its defaults. */
export type CommonConfig = ReturnType<typeof withDefaults<DecodedConfig>>;
export type Decode = <Schema extends z.ZodType>(schema: Schema) => z.infer<Schema>;

export const domainOf = (config: CommonConfig): string =>
  `${config.metadata.name}.${config.baseDomain.replace(/\.$/, '')}`;

export function decoderOf(document: unknown, { release, env, log }: Invocation): Decode {
  return (schema) => {
    const unknown: string[] = [];
    const data = asGoDecodes(schema, document, unknown);
    if (unknown.length > 0) {
      const problem = `error unmarshaling JSON: while decoding JSON: json: unknown field "${unknown[0]}"`;
      if (release.minor >= 22 && !env.OPENSHIFT_INSTALL_INVOKER) throw new Error(problem);
      log('warning', `failed to parse first occurrence of unknown field: ${problem}`);
    }
    const result = schema.safeParse(data);
    if (result.success) return result.data;
    throw new Error(result.error.issues.map((issue) => `${issue.path.join('.')}: ${issue.message}`).join(', '));
  };
}

export function withDefaults<Config extends DecodedConfig>(config: Config, release: Release, machineNetwork: string) {
  const { networking: given, controlPlane, compute, ...rest } = config;
  const { type, machineCIDR, serviceCIDR, clusterNetworks, ...networking }: DecodedConfig['networking'] = given;
  const architecture = release.architecture === 'multi' ? 'amd64' : release.architecture;
  const podNetworks = networking.clusterNetwork ?? clusterNetworks ?? [{ cidr: '10.128.0.0/14', hostPrefix: 23 }];
  return {
    ...rest,
    apiVersion: 'v1',
    controlPlane: { architecture, ...controlPlane, name: 'master' } as Config['controlPlane'],
    compute: compute.map((pool) => ({ architecture, ...pool })) as Config['compute'],
    networking: {
      ...networking,
      networkType: networking.networkType ?? type ?? 'OVNKubernetes',
      machineNetwork: networking.machineNetwork ?? [{ cidr: machineCIDR ?? machineNetwork }],
      serviceNetwork: networking.serviceNetwork ?? [serviceCIDR ?? '172.30.0.0/16'],
      clusterNetwork: podNetworks.map(({ cidr, hostPrefix, hostSubnetLength = 0 }) => ({
        cidr,
        hostPrefix: hostPrefix ?? 32 - hostSubnetLength,
      })),
    },
  };
}

export function checkPools({ controlPlane, compute }: CommonConfig, supported: string): void {
  if (controlPlane.replicas === 0) throw new Error('controlPlane.replicas: Invalid value: 0');
  for (const { name, architecture } of [controlPlane, ...compute]) {
    if (architecture !== supported) throw new Error(`${name} pool: architecture: Unsupported value: "${architecture}"`);
  }
}
