import { join } from 'node:path';
import { asActivity } from '../engine/activity.js';
import type { Access } from '../engine/events.js';
import { ExitCode, InstallerError, messageOf } from '../errors.js';
import { connectKube, type Kube } from '../openshift/kube.js';
import { kubeconfigFile, passwordFile } from '../openshift/layout.js';
import { bootstrapProgress, waitForBootstrap, waitForInstall } from '../openshift/waits.js';
import { NotYet, type Pace } from '../wait.js';
import { waitBeside } from './attend.js';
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

/** Waits, with what the platform must do for the cluster beside it. */
function attended<T>(
  site: Site,
  pace: Pace,
  { needed }: { needed: boolean },
  wait: (kube: Kube, pace: Pace) => Promise<T>,
): Promise<T> {
  const { attend } = site.binding;
  return withKube(site, (kube) => {
    if (!attend) return wait(kube, pace);
    const chore = { name: attend.name, run: (own: Pace) => attend.run(site, kube, own), needed };
    return waitBeside(site, chore, pace, (paced) => wait(kube, paced));
  });
}

export async function awaitBootstrap(site: Site): Promise<void> {
  try {
    await asActivity(site, { name: 'bootstrap-complete' }, async (pace) => {
      await attended(site, pace, { needed: false }, (kube, paced) =>
        waitForBootstrap(kube, paced, site.driver.bootstrapLimitMs),
      );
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
      await attended(site, pace, { needed: true }, (kube, paced) =>
        waitForInstall(kube, paced, (text) => site.assets.saveKubeconfig(text)),
      ),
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
