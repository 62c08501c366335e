import type { Invocation } from '../invocation.js';
import { preflight } from '../preflight.js';
import { openSite, type Site } from '../site.js';

export async function validate(invocation: Invocation): Promise<void> {
  const { offline = false } = invocation.options;
  const site = await openSite(invocation, offline ? 'check' : 'preview');
  const { domain, publish, controlPlane, compute, machineNetwork } = site.config;
  const { fields, place } = site.driver.describe(site.config);
  const warnings = [...site.config.warnings, ...(offline ? [] : await checkAccount(site, invocation))];
  const cluster = { domain, publish, ...fields, machineNetwork, controlPlane, compute };
  const caveat = warnings.length ? ' with the warnings above' : '';
  invocation.reporter.result({ valid: true, offline, cluster, settings: site.settings, warnings }, [
    `The config is valid${offline ? '' : ', and preflight has passed'}${caveat}: ${domain} in ${place}, ${publish}, on ${machineNetwork}, with ${controlPlane.replicas} control plane and ${compute.replicas} worker machines.`,
  ]);
}

/** The preflight of a `create cluster` with no flags. */
async function checkAccount(site: Site, { options }: Invocation): Promise<string[]> {
  const { platform, state, settings } = site;
  const bootstrapped = (await state.has('bootstrap-complete')) || (await state.has('handed-over'));
  const steps = platform.steps.filter(({ afterBootstrap }) => !(bootstrapped && afterBootstrap));
  const synced = steps.filter(({ stage = '' }) => (settings.lifecycles[stage] ?? 'sync') === 'sync');
  return preflight(site, options, { steps, synced, thorough: true });
}
