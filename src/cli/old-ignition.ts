import { asActivity } from '../engine/activity.js';
import { kindsOf } from '../engine/stack/states.js';
import { survey } from '../engine/survey.js';
import { ExitCode, InstallerError } from '../errors.js';
import type { Files } from '../openshift/files.js';
import { describeExpiry, earlyExpiry, refuseUnlessRenewable, renewed, replaceIgnition } from '../openshift/renewal.js';
import { withLock } from '../state/locks.js';
import type { Site } from './site.js';

/** Makes Ignition again if it will not last through bootstrap, or stops before a machine is given it. */
export async function renewOldIgnition(site: Site, how: { asked: boolean }): Promise<void> {
  const seen = await findOld(site);
  if (!seen) return;
  if (await hasMachines(site)) {
    const records = await Promise.all(['bootstrap', 'cluster'].map((name) => site.state.record(name)));
    // With every machine made, only the wait can tell whether they were in time.
    if (records.every((record) => record?.status === 'done')) return;
    throw new InstallerError(ExitCode.bootstrap, `${describeExpiry(seen.expiry)}, and machines were given it.`, {
      next: 'Run `installer create cluster --restart-bootstrap`.',
    });
  }
  await refuseUnlessRenewable(site, seen.ignition, seen.expiry, how);

  const step = 'renew-ignition';
  await asActivity(site, { name: step }, (pace) =>
    withLock(site.state.store, 'ignition', { pace, wait: true }, async () => {
      const old = await findOld(site);
      if (!old) return 'unchanged';
      await replaceIgnition(site, old.ignition, await renewed(site, old.ignition));
      const message = `${describeExpiry(old.expiry)}. Made new Ignition, and a new auth/kubeconfig.`;
      site.emit({ type: 'message', level: 'info', step, message });
      return 'done';
    }),
  );
}

async function findOld({ assets }: Site): Promise<{ ignition: Files; expiry: Date } | undefined> {
  const ignition = await assets.peekIgnition();
  const expiry = ignition && (await earlyExpiry(ignition));
  return expiry && { ignition, expiry };
}

/** The cloud is asked, since new Ignition would lock us out of a cluster that our records, or our stacks, do not know. */
async function hasMachines(site: Site): Promise<boolean> {
  const identity = await site.state.identity();
  if (!identity) return false;
  const { ours, kept } = await survey(await kindsOf(site), { stages: ['bootstrap', 'cluster'] });
  const { machineKind } = site.driver.landmarks;
  return [...ours, ...kept].some(({ kind, name }) => kind === machineKind && name.includes(identity.infraId));
}
