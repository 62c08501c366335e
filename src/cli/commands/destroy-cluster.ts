import { join } from 'node:path';
import type { Run } from '../../../stages/driver.js';
import { assertInfraId } from '../../engine/clusters.js';
import { ownStages } from '../../engine/external.js';
import type { Kind } from '../../engine/kinds.js';
import { kindsOf } from '../../engine/stack/states.js';
import { type Kept, survey } from '../../engine/survey.js';
import { destroyEverything, sweepClean } from '../../engine/teardown.js';
import { ExitCode, InstallerError } from '../../errors.js';
import { readIfPresent } from '../../files.js';
import { once } from '../../once.js';
import { metadataFile } from '../../openshift/layout.js';
import type { ClusterState } from '../../state/cluster-state.js';
import { clearDeadLocks } from '../../state/locks.js';
import { silently } from '../../wait.js';
import { confirm } from '../confirm.js';
import { clearDirectory, infraIdInMetadata } from '../directory.js';
import type { Invocation } from '../invocation.js';
import { accountOf, platformAtHand, startRun } from '../open-account.js';
import { openState } from '../open-state.js';
import { driverOf, platformOf } from '../platform.js';
import { table } from '../render/table.js';
import { openSite } from '../site.js';
import { selectedStages } from '../stage-flags.js';
import { destroyStages, refuseIfNeeded } from './destroy-stages.js';

const lastDestroyedKey = 'last-destroyed';

export async function destroyCluster(invocation: Invocation): Promise<void> {
  const { options, reporter } = invocation;
  const stages = selectedStages(options);
  if (options.infraId !== undefined) assertInfraId(options.infraId);
  const state = await openState(invocation, { writes: !options.dryRun });
  if (!options.dryRun) await finishClearing(invocation, state);
  const identity = await state.identity();
  if (!identity || (options.infraId ?? identity.infraId) !== identity.infraId)
    return destroyWithoutState(invocation, state, stages);

  const { infraId } = identity;
  // This refuses a flag that contradicts the state.
  if (options.platform) await platformOf(options, state.store);
  const site = await openSite(invocation, options.dryRun ? 'survey' : 'operate', state);
  await site.platform.checkAccess();
  if (stages.length) await refuseIfNeeded(site, stages);
  if (options.dryRun)
    return showSurvey(invocation, await kindsOf(site), stages.length ? stages : ownStages(site.platform));
  await confirm(invocation, `Destroy ${stages.length ? `${stages.join(', ')} of` : 'all of'} cluster ${infraId}?`);
  if (stages.length) {
    await destroyStages(site, stages);
    return reporter.summarize(`Destroyed ${stages.join(', ')} of ${infraId}.`);
  }

  await destroyEverything(site, async () => {
    const aside = await clearDirectory(site.dir, infraId);
    if (aside) reporter.say('info', `Moved the manifests to ${aside}.`);
    await state.store.write(lastDestroyedKey, infraId);
  });
  reporter.summarize(`Cluster ${infraId} is destroyed.`);
}

/** A destroy that was killed as it emptied the state has left too little to open, and too much to create anew. */
async function finishClearing({ signal }: Invocation, state: ClusterState): Promise<void> {
  await clearDeadLocks(state.store, silently({ signal, interval: (milliseconds) => milliseconds }));
  const last = (await state.store.read(lastDestroyedKey))?.toString();
  if (!last || !(await state.has('destroying'))) return;
  if (((await state.identity())?.infraId ?? last) === last) await state.clear();
}

/** With only an infrastructure ID, from the flag or from metadata.json. */
async function destroyWithoutState(invocation: Invocation, state: ClusterState, stages: string[]): Promise<void> {
  const { options, reporter } = invocation;
  const target = await targetWithoutState(invocation);
  const driver = await driverOf(options, state.store, target && (() => platformAtHand(invocation, state)));
  const run = once(() => startRun(invocation, state));
  const strays = target || stages.length ? undefined : await driver.strays?.(state, run);
  if (strays) {
    if (options.dryRun) return showSurvey(invocation, strays.kinds);
    await confirm(invocation, `Remove the ${strays.what}?`);
    await sweepAll(invocation, await run(), strays.kinds);
    await strays.forget();
    return reporter.summarize(`No cluster was built here, and its ${strays.what} are removed.`);
  }
  const last = await state.store.read(lastDestroyedKey);
  if (!target && last) {
    const message = `Cluster ${last} was destroyed earlier, and there has been no other here since.`;
    return options.dryRun ? reporter.result({ delete: [], keep: [] }, [message]) : reporter.summarize(message);
  }
  if (!target) {
    throw new InstallerError(ExitCode.other, `${options.dir} has neither a cluster's state nor its ${metadataFile}.`, {
      next: 'Check --dir and --state. If the directory is lost, `installer list clusters` shows what to pass to `installer destroy cluster --infra-id ID --yes`.',
    });
  }
  if (stages.length)
    throw new InstallerError(
      ExitCode.config,
      "--stage needs the cluster's state. Without it, only the whole cluster can be destroyed.",
    );

  const { infraId, metadata } = target;
  const { kinds, place } = await accountOf(driver, await run(), state).remainsOf(infraId, metadata);
  if (options.dryRun) return showSurvey(invocation, kinds);
  await confirm(invocation, `Destroy all of cluster ${infraId}?`);
  await sweepAll(invocation, await run(), kinds);
  reporter.summarize(`Nothing of cluster ${infraId} is left in ${place}.`);
}

function sweepAll({ reporter }: Invocation, { pacing }: Run, kinds: Kind[]): Promise<void> {
  return sweepClean({ emit: reporter.emit, pacing }, kinds);
}

interface Target {
  infraId: string;
  metadata?: { path: string; content: Buffer };
}

async function targetWithoutState({ options }: Invocation): Promise<Target | undefined> {
  if (options.infraId) return { infraId: options.infraId };
  const path = join(options.dir, metadataFile);
  const content = await readIfPresent(path);
  if (!content) return undefined;
  const infraId = infraIdInMetadata(content);
  if (infraId === undefined) throw new InstallerError(ExitCode.config, `${path} is not JSON with an "infraID".`);
  assertInfraId(infraId);
  return { infraId, metadata: { path, content } };
}

async function showSurvey({ reporter }: Invocation, kinds: Kind[], stages?: string[]): Promise<void> {
  const { ours, kept } = await survey(kinds, { stages });
  const section = (heading: string, resources: Kept[]): string[] =>
    resources.length ? [heading, ...table(resources.map(({ kind, name, reason }) => [`  ${kind}`, name, reason]))] : [];
  const lines = [...section('Would delete:', ours), ...section('Would keep:', kept)];
  reporter.result({ delete: ours, keep: kept }, lines.length ? lines : ['Nothing to delete.']);
}
