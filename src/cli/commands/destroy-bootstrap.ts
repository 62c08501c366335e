import { refuseIfDestroying } from '../../engine/run.js';
import { kindsOf } from '../../engine/stack/states.js';
import { survey } from '../../engine/survey.js';
import { destroyBootstrap } from '../../engine/teardown.js';
import { ExitCode, InstallerError } from '../../errors.js';
import { restartAdvice } from '../../openshift/waits.js';
import { bootstrapNeed } from '../cluster-api.js';
import type { Invocation } from '../invocation.js';
import { openSite, type Site } from '../site.js';

export async function destroyBootstrapCommand(invocation: Invocation): Promise<void> {
  await destroyBootstrapIfSafe(await openSite(invocation, 'operate'), invocation.options);
  invocation.reporter.summarize('The bootstrap stage is destroyed.');
}

export async function destroyBootstrapIfSafe(site: Site, { force }: { force?: boolean }): Promise<void> {
  await refuseIfDestroying(site);
  const need = force || (await site.state.has('handed-over')) ? undefined : await bootstrapNeed(site);
  if (need && !(await hasBootstrapMachine(site))) {
    throw new InstallerError(ExitCode.bootstrap, 'There is no bootstrap machine, and bootstrap has not been done.', {
      next: 'Run `installer create cluster` to go on, or `installer destroy cluster` to remove what there is.',
    });
  }
  if (need) {
    throw new InstallerError(
      ExitCode.bootstrap,
      `The cluster still needs its bootstrap machine: it is waiting for ${need}`,
      {
        next: `Run \`installer wait-for bootstrap-complete\` first. ${restartAdvice} \`installer destroy bootstrap --force\` goes ahead, and the cluster will not recover.`,
      },
    );
  }
  await site.platform.checkAccess();
  await destroyBootstrap(site);
}

/** The cloud is asked too, since another copy of the directory may have made it. */
async function hasBootstrapMachine(site: Site): Promise<boolean> {
  if (await site.state.record('bootstrap')) return true;
  const kinds = (await kindsOf(site)).filter(({ type }) => type === site.driver.landmarks.machineKind);
  return (await survey(kinds, { stages: ['bootstrap'] })).ours.length > 0;
}
