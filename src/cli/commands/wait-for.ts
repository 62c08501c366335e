import { awaitBootstrap, awaitInstall } from '../cluster-api.js';
import type { Invocation } from '../invocation.js';
import { openSite } from '../site.js';

export async function waitForBootstrapComplete(invocation: Invocation): Promise<void> {
  await awaitBootstrap(await openSite(invocation, 'operate'));
  invocation.reporter.summarize('Bootstrap is complete. It is now safe to run `installer destroy bootstrap`.');
}

export async function waitForInstallComplete(invocation: Invocation): Promise<void> {
  const site = await openSite(invocation, 'operate');
  const { infraId } = await site.state.requireIdentity();
  invocation.reporter.summarize(`Cluster ${infraId} is installed.`, await awaitInstall(site));
}
