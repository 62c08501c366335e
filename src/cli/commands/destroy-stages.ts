import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ownStages } from '../../engine/external.js';
import { refuseIfDestroying, runJobs } from '../../engine/run.js';
import { kindsOf } from '../../engine/stack/states.js';
import { survey } from '../../engine/survey.js';
import { destroyStage } from '../../engine/teardown.js';
import { ExitCode, InstallerError } from '../../errors.js';
import { accessFiles, assetKeys, ignitionFiles, metadataFile } from '../../openshift/layout.js';
import { withLocks } from '../../state/locks.js';
import { silently } from '../../wait.js';
import { isPastBootstrap } from '../past-bootstrap.js';
import type { Site } from '../site.js';
import { destroyBootstrapIfSafe } from './destroy-bootstrap.js';

/** The stages that exist, by our records or by what the cloud has. */
async function existingStages(site: Site): Promise<string[]> {
  const { platform, state } = site;
  const stacks = platform.steps.filter((step) => step.kind === 'stack' || step.external);
  const recorded = await Promise.all(
    stacks.map(async ({ name, stage }) => ((await state.record(name)) ? stage : undefined)),
  );
  const { ours } = await survey(await kindsOf(site));
  return platform.stages
    .map(({ name }) => name)
    .filter((name) => recorded.includes(name) || ours.some(({ stage }) => stage === name));
}

/** A stage that a platform has no use for is as good as destroyed. */
const withSteps = ({ ownPlatform }: Site, stages: string[]): string[] =>
  stages.filter((name) => ownPlatform.steps.some(({ stage }) => stage === name));

export async function refuseIfNeeded(site: Site, named: string[]): Promise<void> {
  const { platform } = site;
  const stages = withSteps(site, named);
  const others = stages.filter((stage) => !ownStages(platform).includes(stage));
  if (others.length)
    throw new InstallerError(ExitCode.config, `Someone else made ${others.join(', ')}, and we never destroy that.`);

  const staying = (await existingStages(site)).filter((stage) => !stages.includes(stage));
  // `destroy bootstrap` asks the cluster itself.
  for (const stage of stages.filter((name) => name !== 'bootstrap')) {
    const needing = platform.stages
      .filter(({ name, needs }) => staying.includes(name) && (name === 'cluster' || needs.includes(stage)))
      .map(({ name }) => name);
    if (needing.length === 0) continue;
    throw new InstallerError(ExitCode.infrastructure, `Stage ${stage} is still needed by ${needing.join(', ')}.`, {
      next: `Destroy them with it: \`installer destroy cluster ${[...needing, ...stages].map((name) => `--stage ${name}`).join(' ')}\`.`,
    });
  }
}

/** Holds every lock, so that no run can begin to build on a stage between the check and its end. */
export function destroyStages(site: Site, stages: string[]): Promise<void> {
  const names = site.ownPlatform.steps.map(({ name }) => name);
  const locking = { pace: silently(site.pacing), wait: false };
  return withLocks(site.state.store, names, locking, async () => {
    await refuseIfDestroying(site);
    await refuseIfNeeded(site, stages);
    await destroyInOrder(site, withSteps(site, stages));
  });
}

async function destroyInOrder(site: Site, stages: string[]): Promise<void> {
  const { platform, state } = site;
  if (stages.includes('cluster')) {
    if (await isPastBootstrap(site)) await state.mark('control-plane-destroyed');
    await destroyStage(site, 'cluster');
    if (!stages.includes('post-bootstrap')) await dropMembers(site);
  }
  const rest = platform.stages.map(({ name }) => name).filter((name) => name !== 'cluster' && stages.includes(name));
  for (const stage of rest.reverse()) {
    if (stage === 'iam') await discardIgnition(site);
    if (stage !== 'bootstrap') await destroyStage(site, stage);
    else if (await hasControlPlane(site)) await destroyBootstrapIfSafe(site, {});
    else {
      // With no control plane there is no cluster to hand over to, so the stage can be applied again later.
      await destroyStage(site, stage);
      await dropMembers(site);
    }
  }
}

/** Ignition holds the operators' keys, which go with their service IDs. No machine has it any more. */
async function discardIgnition({ dir, state }: Site): Promise<void> {
  const files = [...ignitionFiles, ...accessFiles].filter((path) => path !== metadataFile);
  await Promise.all(files.map((path) => rm(join(dir, path), { force: true })));
  await state.forget('ignition');
  for (const key of [assetKeys.ignition, assetKeys.operatorSecrets]) await state.store.remove(key);
}

const hasControlPlane = async (site: Site): Promise<boolean> => (await existingStages(site)).includes('cluster');

/** Pool members follow the machines. */
function dropMembers(site: Site): Promise<void> {
  const followers = site.platform.steps.filter(({ follows }) => follows.length > 0);
  return runJobs(
    site,
    followers.map((step) => ({ step, lifecycle: 'sync', optional: true, after: [] })),
  );
}
