import { refuseIfDestroying } from '../../engine/run.js';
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
