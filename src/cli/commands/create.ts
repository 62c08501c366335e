import { retagHandedOver } from '../../engine/handed-over.js';
import { saveOutline } from '../../engine/outline.js';
import { refuseIfDestroying, runJobs } from '../../engine/run.js';
import { lifecyclesFor, type Request, schedule } from '../../engine/schedule.js';
import { isStack } from '../../engine/steps.js';
import { destroyBootstrap } from '../../engine/teardown.js';
import { ExitCode, InstallerError } from '../../errors.js';
import { layOut } from '../../openshift/assets.js';
import { ignitionFiles, manifestFolders } from '../../openshift/layout.js';
import { awaitBootstrap, awaitInstall } from '../cluster-api.js';
import type { Invocation } from '../invocation.js';
import { renewOldIgnition } from '../old-ignition.js';
import { isPastBootstrap } from '../past-bootstrap.js';
import { preflight } from '../preflight.js';
import { refuseIfRestarting, restartBootstrap } from '../restart-bootstrap.js';
import { openSite, type Site } from '../site.js';
import { lifecycleOverrides, selectedStages } from '../stage-flags.js';

export async function openForBuilding(invocation: Invocation): Promise<Site> {
  const site = await openSite(invocation, 'build');
  site.driver.refuseUnsupported?.(site.config);
  await refuseIfDestroying(site);
  return site;
}

/** `begin` runs once preflight has passed. */
export async function build(
  site: Site,
  { options }: Invocation,
  request: Request,
  begin?: () => Promise<void>,
): Promise<void> {
  const jobs = await schedule(site, request);
  const steps = jobs.map(({ step }) => step);
  const synced = jobs.filter(({ lifecycle, optional }) => lifecycle === 'sync' && !optional).map(({ step }) => step);
  await preflight(site, options, { steps, synced, thorough: site.amendment?.addsWorkers ?? false });
  await saveOutline(site.state, site.platform.steps);
  await begin?.();
  if (options.restartBootstrap) await restartBootstrap(site, request.lifecycles);
  if (!request.bootstrapped && steps.some(({ name }) => name === 'ignition'))
    await renewOldIgnition(site, { asked: request.targets?.includes('ignition') ?? false });
  await runJobs(site, jobs, options);
}

export async function createManifests(invocation: Invocation): Promise<void> {
  const site = await openForBuilding(invocation);
  await build(site, invocation, { lifecycles: {}, targets: ['manifests'] });
  await layOut(site.dir, (await site.assets.peekManifests()) ?? new Map(), manifestFolders);
  invocation.reporter.summarize(`The manifests are in ${manifestFolders.join(' and ')} of ${site.dir}.`);
}

export async function createIgnitionConfigs(invocation: Invocation): Promise<void> {
  const site = await openForBuilding(invocation);
  const lifecycles = { iam: lifecycleOverrides(invocation.options, site.settings).iam ?? 'sync' };
  await build(site, invocation, { lifecycles, targets: ['ignition'], bootstrapped: await isPastBootstrap(site) });
  await layOut(site.dir, (await site.assets.ignition()) ?? new Map(), ignitionFiles);
  invocation.reporter.summarize(`The Ignition configs are in ${site.dir}. Their certificates last 24 hours.`);
}

export async function createCluster(invocation: Invocation): Promise<void> {
  const { options, reporter } = invocation;
  const selected = selectedStages(options);
  const site = await openForBuilding(invocation);
  const { platform, state } = site;
  const overrides = lifecycleOverrides(options, site.settings);
  const lifecycles = lifecyclesFor(platform.stages, selected, overrides);
  const frozen = Object.keys(overrides).filter((stage) => overrides[stage] !== 'sync');
  const bootstrapped = await isPastBootstrap(site);
  if (!options.restartBootstrap && !bootstrapped) await refuseIfRestarting(site);
  if (bootstrapped && (await state.has('control-plane-destroyed'))) {
    throw new InstallerError(
      ExitCode.other,
      'The control plane was destroyed after bootstrap, and new machines would have no cluster to join.',
      {
        next: 'Run `installer destroy cluster`, then create a new one.',
      },
    );
  }

  // The manifests are named since a stage may have no step to ask for them.
  await build(site, invocation, { lifecycles, frozen, bootstrapped, targets: ['manifests'] }, () =>
    selected.length ? state.mark('staged') : state.unmark('staged'),
  );
  if (site.amendment && lifecycles.cluster === 'sync') {
    // New workers have yet to join.
    if (site.amendment.addsWorkers) await state.unmark('install-complete');
    await site.assets.saveConfig();
  }
  const retired = platform.steps
    .filter(isStack)
    .filter(({ stage, afterBootstrap }) => bootstrapped && afterBootstrap && lifecycles[stage] === 'sync');
  await Promise.all(
    retired
      .filter(({ afterBootstrap }) => afterBootstrap === 'handed-over')
      .map((stack) => retagHandedOver(site, stack)),
  );
  if (retired.some(({ afterBootstrap }) => afterBootstrap === 'removed'))
    reporter.say('info', 'The cluster is past bootstrap, so the bootstrap stage is not applied.');

  const { infraId } = await state.requireIdentity();
  if (selected.length || !options.wait)
    return reporter.summarize(
      `Applied ${selected.join(', ') || 'every stage'} of ${infraId}. \`installer status\` shows what comes next.`,
    );

  if (!(await state.has('handed-over'))) await awaitBootstrap(site);
  if (options.keepBootstrap)
    reporter.say('info', 'Keeping the bootstrap machine. `installer destroy bootstrap` removes it.');
  else if (!(await state.has('bootstrap-destroyed'))) await destroyBootstrap(site);
  reporter.summarize(`Cluster ${infraId} is installed.`, await awaitInstall(site));
}
