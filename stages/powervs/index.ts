import type { Platform } from '../../src/engine/installation.js';
import type { Step, Task } from '../../src/engine/steps.js';
import { readValues } from '../../src/engine/values.js';
import { checkAccount } from '../../src/ibm/account.js';
import { isPassingFault } from '../../src/ibm/provider.js';
import { stages } from '../stages.js';
import { hasOperatorSecrets } from './assets/operator-secrets.js';
import type { Session } from './declare.js';
import { preview } from './preview.js';
import { steps } from './steps.js';
import { notedDnsAdditions } from './tasks/private-dns.js';
import { sharedImage } from './tasks/shared-image.js';
import { stepsFor } from './topologies.js';
import { type Values, valueTypes } from './values.js';

export async function powerVs(session: Session): Promise<Platform> {
  const { state, config, ibm } = session;
  const loadKinds = () => import('../../src/ibm/kinds/index.js');
  const recorded = (): Promise<Partial<Values>> =>
    readValues({ state, platform }, ['cluster', 'resource_group_id', 'operator_key_ids'], { lastKnown: true });

  const bound = stepsFor(
    config,
    steps.map((bind) => bind(session)),
  ).map((step) => (session.settings.image === 'shared' && step.name === 'image' ? sharedImage(session) : step));
  const platform: Platform = {
    stages,
    steps: (await isIamTheUsers(session)) ? withoutIam(bound) : bound,
    valueTypes,
    preview: () => preview(session),
    checkAccess: async () => checkAccount(await ibm(), (await recorded()).cluster?.dns.instanceCrn),
    async kinds(ids) {
      const { infraId } = await state.requireIdentity();
      const { cluster: facts, resource_group_id: resourceGroupId, operator_key_ids: keyIds = [] } = await recorded();
      const scope = {
        infraId,
        facts,
        resourceGroupId,
        borrowed: config.platform,
        dnsAdditions: await notedDnsAdditions(state),
        stateIds: new Set([...ids, ...keyIds]),
      };
      return (await loadKinds()).powerVsKinds(await ibm(), scope);
    },
    tagger: async () => (await loadKinds()).ibmTagger(await ibm()),
    isIrreplaceable: (address) =>
      /^(ibm_pi_instance|ibm_is_vpc|ibm_pi_dhcp)\.|^ibm_resource_instance\.workspace$/.test(address),
    irreplaceable: 'Machines, the workspace, the VPC and the machine network',
    exportNeeds: '`IC_API_KEY` set and `jq` and `curl` installed',
    followsInputs: (type) => ['ibm_is_security_group_rule', 'ibm_resource_tag', 'ibm_is_lb_pool_member'].includes(type),
    isPassingFault,
  };
  return platform;
}

/** The user has run ccoctl, and we have made no service IDs of our own. */
async function isIamTheUsers({ state, assets }: Session): Promise<boolean> {
  if ((await state.record('operator-keys'))?.external && (await assets.ignition())) return true;
  if (await state.record('iam')) return false;
  const manifests = await assets.peekManifests();
  return manifests !== undefined && hasOperatorSecrets(manifests);
}

function withoutIam(all: Step[]): Step[] {
  const noKeys: Task = {
    kind: 'task',
    name: 'operator-keys',
    stage: 'iam',
    description: "The operators' secrets are among the manifests",
    external: true,
    inputs: ['cluster'],
    follows: [],
    outputs: ['operator_key_ids'],
    run: async () => ({ operator_key_ids: [] }),
  };
  return all.flatMap((step) => (step.name === noKeys.name ? [noKeys] : step.stage === 'iam' ? [] : [step]));
}
