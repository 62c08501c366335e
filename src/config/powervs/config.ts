import type * as z from 'zod';
import { isEnabled } from '../capabilities.js';
import { type Checked, check } from '../check.js';
import { checkCommon, commonSchema, type Reading, resolveCommon } from '../common.js';
import { apiKey, firstStrongRsaKey, sshKey } from '../credentials.js';
import { oneOf } from '../fields.js';
import { cidrWhere, networkingSchema, resolveMachineNetworks } from '../networking.js';
import type { Problems } from '../problems.js';
import type { PowerVsConfig } from '../types.js';
import { platformSchema, resolvePlatform } from './platform.js';
import { pools, resolvePool } from './pools.js';

const defaultMachineNetwork = '192.168.0.0/24';

const machineCidr = cidrWhere((prefix) =>
  prefix === 24
    ? undefined
    : `is a /${prefix}, and Power VS needs a /24. Use a network such as ${defaultMachineNetwork}`,
);

const schema = commonSchema('Power VS').extend({
  sshKey,
  credentialsMode: oneOf(['Manual']).optional(),
  platform: platformSchema,
  controlPlane: pools.controlPlane.optional(),
  compute: pools.compute.optional(),
  networking: networkingSchema('Power VS', machineCidr).optional(),
  apiKey,
});

function checkAcrossFields(document: Checked<z.output<typeof schema>>, problems: Problems): void {
  if (
    document.publish === 'Internal' &&
    !document.platform?.powervs?.vpcName &&
    !problems.touches(['platform', 'powervs', 'vpcName'])
  ) {
    problems.add(['publish'], 'Internal needs an existing VPC. Name it in platform.powervs.vpcName');
  }
  if (!isEnabled('MachineAPI', document.capabilities)) {
    problems.add(
      ['capabilities'],
      'leaves out MachineAPI, which runs the machines. Add it to additionalEnabledCapabilities',
    );
  }
}

const membersPerPool = 50;

/** The cloud controller puts every node in the router's pools, however many there are. */
function warnOfFullPools(nodes: number, problems: Problems): void {
  if (nodes <= membersPerPool) return;
  problems.warn(
    ['compute', 0, 'replicas'],
    `makes ${nodes} nodes, and the router's load balancer takes ${membersPerPool} in a pool, so the install may never complete. Have IBM raise that quota, or start with fewer`,
  );
}

export function readPowerVsConfig(data: unknown, reading: Reading): PowerVsConfig {
  const { fromAssets, problems } = reading;
  const document = check(schema, data, problems, { keepsUnknown: fromAssets });
  checkCommon(document, reading);
  checkAcrossFields(document, problems);

  const [first, second] = resolveMachineNetworks(document.networking ?? {}, defaultMachineNetwork, problems);
  if (second) problems.warn(second.path, 'is not built: Power VS uses only the first machine network');
  const powervs = document.platform?.powervs;
  const platform = resolvePlatform(powervs, problems);
  const poolContext = { defaultSize: powervs?.defaultMachinePlatform, zone: powervs?.zone, ...reading };
  const controlPlane = resolvePool(document.controlPlane, ['controlPlane'], poolContext);
  const compute = resolvePool(document.compute?.[0], ['compute', 0], poolContext);
  warnOfFullPools(controlPlane.replicas + compute.replicas, problems);
  if (!platform) throw problems.toError();

  const common = resolveCommon(document, { machineNetwork: first?.cidr, architecture: 'ppc64le' }, problems);
  return {
    ...common,
    platformName: 'powervs',
    rsaKey: firstStrongRsaKey(common.sshKeys),
    controlPlane,
    compute,
    platform,
  };
}
