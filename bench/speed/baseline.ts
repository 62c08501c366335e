import { generateKeyPairSync } from 'node:crypto';
import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import sshpk from 'sshpk';
import type { Kind } from '../../src/engine/kinds.js';
import { survey } from '../../src/engine/survey.js';
import { sweep } from '../../src/engine/sweep.js';
import { connectIbm } from '../../src/ibm/cloud.js';
import { powerVsKinds } from '../../src/ibm/kinds/index.js';
import { scopeInMetadata } from '../../src/ibm/metadata.js';
import type { Sandbox } from '../../src/sandbox/host/client.js';
import { outputsSchema } from '../../src/terraform/formats.js';
import { stageNames } from '../../stages/stages.js';
import { root, type Trial } from '../support/trial.js';

function connect({ apiKey, endpoints, speed }: Sandbox) {
  const pace = { signal: new AbortController().signal, interval: (ms: number) => ms / speed, waitingFor() {} };
  return { cloud: connectIbm({ apiKey, endpoints, ...pace }), pace };
}

/** Prepares the three stages in bench/baseline, and returns what applies them one after another. */
export async function baselineInstall(trial: Trial, sandbox: Sandbox, workspaceGuid?: string) {
  const { cloud } = connect(sandbox);
  const [cis] = await cloud.resources.instances('internet-svcs');
  const [zone] = cis ? await cloud.cis.zones(cis.crn) : [];
  const workspace = workspaceGuid && (await cloud.resources.instance(workspaceGuid));
  const { publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const values: Record<string, unknown> = {
    speed: sandbox.speed,
    resource_group_id: await cloud.resources.groupId('Default'),
    existing_workspace: workspace ? { guid: workspace.guid, crn: workspace.crn } : null,
    dns: { crn: cis?.crn, zone: zone?.id },
    public_key: sshpk.parseKey(publicKey.export({ type: 'spki', format: 'pem' })).toString('ssh'),
  };

  async function apply(stage: string): Promise<void> {
    const cwd = join(trial.folder, stage);
    await cp(join(root, 'bench/baseline', stage), cwd, { recursive: true });
    await cp(join(root, 'bench/baseline/common.tf'), join(cwd, 'common.tf'));
    const variables = Object.entries(values).map(([name, value]) => [
      `TF_VAR_${name}`,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]);
    const env = { ...trial.terraformEnv(sandbox), ...Object.fromEntries(variables) };
    const terraform = execa({ cwd, env, extendEnv: false, stdin: 'ignore' });
    await terraform`terraform init -no-color`;
    await terraform`terraform apply -auto-approve -no-color`;
    Object.assign(values, outputsSchema.parse(JSON.parse((await terraform`terraform output -json`).stdout)));
  }

  return async (): Promise<void> => {
    await apply('cluster');
    await apply('bootstrap');
    const { workspace: guid, dhcp } = values.placement as { workspace: string; dhcp: string };
    values.addresses = (await cloud.power({ guid, zone: 'dal10' }).leases(dhcp)).map(({ address }) => address);
    await apply('bootstrap-routing');
  };
}

/**
 * The steps of openshift-install's destroy. DNS comes before the balancers, which prove the records ours; in a series
 * that changes nothing. The storage and the workspace are one type, which `isWorkspace` tells apart.
 */
const serialOrder: { types: string[]; isWorkspace?: boolean }[] = [
  { types: ['ibm_tg_connection'] },
  { types: ['ibm_tg_gateway'] },
  { types: ['ibm_pi_instance'] },
  { types: ['ibm_pi_volume'] },
  { types: ['ibm_cis_dns_record'] },
  { types: ['ibm_is_lb'] },
  { types: ['ibm_is_subnet'] },
  { types: ['ibm_pi_dhcp', 'ibm_pi_network'] },
  { types: ['ibm_pi_image'] },
  { types: ['ibm_is_security_group', 'ibm_is_security_group_rule'] },
  { types: ['ibm_is_vpc'] },
  { types: ['ibm_cos_bucket', 'ibm_resource_instance'] },
  { types: ['ibm_pi_key'] },
  { types: ['ibm_resource_instance'], isWorkspace: true },
];

/** Returns what deletes an installed cluster one kind after another, with our clients and our polling. */
export async function baselineDestroy(trial: Trial, sandbox: Sandbox) {
  const { cloud, pace } = connect(sandbox);
  const metadata = join(trial.dir, 'metadata.json');
  const kinds = powerVsKinds(cloud, scopeInMetadata(await readFile(metadata), metadata));
  await (await survey(kinds, { stages: stageNames })).recordProofs();

  return async (): Promise<void> => {
    for (const { types, isWorkspace = false } of serialOrder) {
      const narrowed = (kind: Kind): Kind => ({
        ...kind,
        find: async (look) =>
          ((await kind.find?.(look)) ?? []).filter(
            ({ kind, id }) => kind !== 'ibm_resource_instance' || id.includes(':power-iaas:') === isWorkspace,
          ),
      });
      const { left } = await sweep(kinds.filter(({ type }) => types.includes(type)).map(narrowed), {
        pace,
        onDeleted() {},
      });
      if (left.length) throw new Error(`The baseline could not delete ${JSON.stringify(left)}`);
    }
    if ((await cloud.resources.instances('power-iaas')).length) throw new Error('The baseline left the workspace');
  };
}
