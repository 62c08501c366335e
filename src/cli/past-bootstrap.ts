import { ownStages } from '../engine/external.js';
import { atOnce, sight } from '../engine/stack/adoption.js';
import { kindsOf, readState } from '../engine/stack/states.js';
import { isStack } from '../engine/steps.js';
import { survey } from '../engine/survey.js';
import { ExitCode, InstallerError } from '../errors.js';
import { bootstrapNeed } from './cluster-api.js';
import type { Site } from './site.js';

/**
 * This directory may be a stale copy, from which bootstrap must not come back. So where it cannot tell, the cluster and
 * the cloud are asked.
 */
export async function isPastBootstrap(site: Site): Promise<boolean> {
  const { state, assets, platform } = site;
  const { machineKind, balancerKind } = site.driver.landmarks;
  if ((await state.has('handed-over')) || (await state.has('bootstrap-complete'))) return true;
  if (!(await state.identity())) return false;
  if (await wasBootstrapDestroyed(site)) return true;

  const hasIgnition = async (): Promise<boolean> => (await assets.kubeconfig()) !== undefined;
  const balancing = platform.steps.findLast(({ stage }) => stage === 'post-bootstrap');
  if (balancing && (await state.record(balancing.name)) && (await hasIgnition())) return !(await bootstrapNeed(site));
  // A job's key need not reach the services of other stages.
  const kinds = (await kindsOf(site)).filter(({ type }) => type === machineKind || type === balancerKind);
  const { ours } = await survey(kinds, { stages: ['cluster', 'post-bootstrap'] });
  const exists = (stage: string): boolean => ours.some((resource) => resource.stage === stage);
  if (!exists('cluster')) return false;
  if (!(await hasIgnition())) {
    throw new InstallerError(
      ExitCode.infrastructure,
      'The cluster has control plane machines, but this directory lacks their Ignition. It is an old copy.',
      {
        next: 'Use the directory that built them, or start again with `installer destroy cluster`.',
      },
    );
  }
  // Asking for a name before it exists would leave its absence in resolvers' caches.
  const hasBalancer = exists('post-bootstrap') || !ownStages(site.ownPlatform).includes('post-bootstrap');
  return hasBalancer && !(await bootstrapNeed(site));
}

/** The cluster may not answer. But if it has machines, and all of a bootstrap stage that we applied is gone, it is past. */
async function wasBootstrapDestroyed(site: Site): Promise<boolean> {
  if (!(await site.state.record(site.driver.landmarks.bootstrapConfigStep))) return false;
  const kinds = await kindsOf(site);
  const stacks = site.platform.steps.filter(isStack).filter(({ afterBootstrap }) => afterBootstrap === 'removed');
  const entries = (await Promise.all(stacks.map((stack) => readState(site, stack)))).flatMap((state) => state.entries);
  // A few calls settle the usual case, where a survey would list the account.
  if ((await sight(kinds, entries, atOnce)).some(({ resource }) => resource)) return false;
  const { ours } = await survey(kinds, { stages: ['bootstrap', 'cluster'] });
  return ours.length > 0 && ours.every(({ stage }) => stage === 'cluster');
}
