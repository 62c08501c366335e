import { dnsAdviceFor, isPassingDnsFault } from '../../src/dns/provider.js';
import type { Platform } from '../../src/engine/installation.js';
import { readValues } from '../../src/engine/values.js';
import { machineKind } from '../../src/vsphere/names.js';
import { isPassingFault } from '../../src/vsphere/provider.js';
import { stages } from '../stages.js';
import type { Session } from './declare.js';
import { afterDestroy, checkNetworkAccess, networkKinds } from './network/index.js';
import { preview } from './preview.js';
import { stepsOf } from './steps.js';
import { type Values, valueTypes } from './values.js';

/** What a machine keeps for life. The rest follows the template and vCenter's IDs, which change over the months. */
const fixedInMachine = ['name', 'num_cpus', 'num_cores_per_socket', 'memory', 'extra_config'];

export function vsphere(session: Session): Platform {
  const { state, vcenter } = session;
  const loadKinds = () => import('../../src/vsphere/kinds/index.js');
  const stopped = new Set<string>();
  function onStopped(name: string): void {
    if (!stopped.has(name)) session.say('warn', `${name} is not running, and is left so. Power it on in vCenter.`);
    stopped.add(name);
  }

  const platform: Platform = {
    stages,
    steps: stepsOf(session),
    valueTypes,
    preview: () => preview(session),
    async checkAccess() {
      await checkNetworkAccess(session);
      await (await vcenter()).login();
    },
    async kinds(stateIds, held) {
      const { infraId } = await state.requireIdentity();
      const { placement }: Partial<Values> = await readValues({ state, platform }, ['placement'], { lastKnown: true });
      return [
        ...(await loadKinds()).vsphereKinds(await vcenter(), { infraId, held, placement }, onStopped),
        ...(await networkKinds(session, infraId, stateIds)),
      ];
    },
    tagger: async () => (await loadKinds()).vsphereTagger(await vcenter(), (await state.requireIdentity()).infraId),
    afterDestroy: afterDestroy(session),
    // The balancer holds no data, so a new one can take new settings.
    isIrreplaceable: (address) => /^vsphere_(folder|resource_pool|virtual_machine)\.(?!balancer$)/.test(address),
    irreplaceable: 'The nodes, their folders and their resource pools',
    exportNeeds:
      '`VSPHERE_USER` and `VSPHERE_PASSWORD` set, and `jq` installed. The DNS records need `DNS_UPDATE_SERVER`, ' +
      '`DNS_UPDATE_KEYNAME` (with its final dot), `DNS_UPDATE_KEYALGORITHM` and `DNS_UPDATE_KEYSECRET`',
    followsInputs: (type) => type === 'vsphere_tag',
    shapesOnlyNew: (type, argument) =>
      argument === 'tags' || (type === machineKind && !fixedInMachine.includes(argument)),
    isPassingFault: (cause) => isPassingFault(cause) || isPassingDnsFault(cause),
    adviceFor: dnsAdviceFor,
  };
  return platform;
}
