import { join } from 'node:path';
import { asActivity } from '../engine/activity.js';
import type { Access } from '../engine/events.js';
import { kindsOf } from '../engine/stack/states.js';
import { survey } from '../engine/survey.js';
import { ExitCode, InstallerError, messageOf } from '../errors.js';
import { connectKube, type Kube } from '../openshift/kube.js';
import { kubeconfigFile, passwordFile } from '../openshift/layout.js';
import { bootstrapProgress, waitForBootstrap, waitForInstall } from '../openshift/waits.js';
import { NotYet } from '../wait.js';
import type { Site } from './site.js';

async function withKube<T>({ assets, env }: Site, use: (kube: Kube) => Promise<T>): Promise<T> {
  const kubeconfig = await assets.kubeconfig();
  if (!kubeconfig) {
    throw new InstallerError(ExitCode.other, 'The cluster has no machines yet.', {
      next: 'Run `installer create cluster`.',
    });
  }
  const kube = connectKube(kubeconfig, env);
  try {
    return await use(kube);
  } finally {
    await kube.close();
  }
}

export async function awaitBootstrap(site: Site): Promise<void> {
  try {
    await asActivity(site, { name: 'bootstrap-complete' }, async (pace) => {
      await withKube(site, (kube) => waitForBootstrap(kube, pace));
      await site.state.mark('bootstrap-complete');
      return 'done';
    });
  } catch (error) {
    const timedOut = error instanceof InstallerError && error.exitCode === ExitCode.bootstrap;
    if (timedOut && !site.pacing.signal.aborted) await tryToGather(site);
    throw error;
  }
}

/** Its own failure must not take the place of the one that it looks into. */
async function tryToGather(site: Site): Promise<void> {
  try {
    const { gather } = await import('./gather.js');
    await gather(site, await bootstrapNeed(site));
  } catch (error) {
    site.emit({ type: 'message', level: 'warn', message: `No bundle was gathered: ${messageOf(error)}` });
  }
}

export async function awaitInstall(site: Site): Promise<Access> {
  const access: Access = {
    kubeconfig: join(site.dir, kubeconfigFile),
    kubeadminPassword: join(site.dir, passwordFile),
  };
  await asActivity(site, { name: 'install-complete' }, async (pace) => {
    Object.assign(
      access,
      await withKube(site, (kube) => waitForInstall(kube, pace, (text) => site.assets.saveKubeconfig(text))),
    );
    await site.state.mark('install-complete');
    return 'done';
  });
  return access;
}

/** What the cluster still needs its bootstrap machine for, if anything. */
export async function bootstrapNeed(site: Site): Promise<string | undefined> {
  if (await site.state.has('bootstrap-complete')) return undefined;
  const progress = await withKube(site, bootstrapProgress);
  return progress instanceof NotYet ? progress.what : undefined;
}

/** This directory may be a stale copy, from which bootstrap must not come back. So where it cannot tell, the cloud and the cluster are asked. */
export async function isPastBootstrap(site: Site): Promise<boolean> {
  const { state, assets } = site;
  if ((await state.has('handed-over')) || (await state.has('bootstrap-complete'))) return true;
  if (!(await state.identity())) return false;

  const hasIgnition = async (): Promise<boolean> => (await assets.kubeconfig()) !== undefined;
  if ((await state.record('post-bootstrap')) && (await hasIgnition())) return !(await bootstrapNeed(site));
  // A job's key need not reach the services of other stages.
  const kinds = (await kindsOf(site)).filter(({ type }) => type === 'ibm_pi_instance' || type === 'ibm_is_lb');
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
  return exists('post-bootstrap') && !(await bootstrapNeed(site));
}
