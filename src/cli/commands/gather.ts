import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import ipaddr from 'ipaddr.js';
import { asActivity } from '../../engine/activity.js';
import { ExitCode, InstallerError, messageOf } from '../../errors.js';
import { checkLogin, fetchNodeLogs, type Login } from '../../gather/node-logs.js';
import { connectTo, reasonOf } from '../../http.js';
import { seconds } from '../../wait.js';
import { bootstrapNeed } from '../cluster-api.js';
import { type Gathering, gather } from '../gather.js';
import type { Invocation } from '../invocation.js';
import { openState } from '../open-state.js';
import { driverOf } from '../platform.js';
import { openSite, type Site } from '../site.js';
import { withSshAccess } from '../ssh-access.js';

/** How long an interrupted run goes on, to close the port. */
const graceMs = seconds(20);

export async function gatherBootstrap(invocation: Invocation): Promise<void> {
  const { options, reporter, signal } = invocation;
  const source = sourceIn(options);
  const wantsLogs = source !== undefined || options.key !== undefined || options.ssh;
  if (wantsLogs && !source) {
    const { opensSsh } = await driverOf(options, (await openState(invocation, { writes: false })).store);
    if (opensSsh) refuseSource(`${options.ssh ? '--ssh' : '--key'} needs --ssh-from.`);
  }
  if (wantsLogs) await checkLogin({ key: options.key, env: process.env });
  const site = await openSite({ ...invocation, signal: source ? delayed(signal, graceMs) : signal }, 'operate');
  await site.platform.checkAccess();

  let failure: unknown;
  await gather(site, await stillNeeded(site), async (gathering) => {
    if (!wantsLogs) return;
    // The rest of the bundle is worth having without them.
    await addNodeLogs(site, gathering, { source, key: options.key, env: site.env }, signal).catch((error) => {
      signal.throwIfAborted();
      reporter.say('debug', messageOf(error));
      failure = error;
    });
  });
  if (failure) throw failure;
}

function refuseSource(message: string): never {
  throw new InstallerError(ExitCode.config, message, {
    next: "Give this host's address, as in --ssh-from 203.0.113.10/32.",
  });
}

function sourceIn({ sshFrom }: Invocation['options']): string | undefined {
  if (sshFrom === undefined) return undefined;
  if (!ipaddr.IPv4.isValidCIDRFourPartDecimal(sshFrom)) refuseSource('--ssh-from is not an IPv4 CIDR.');
  const [address, bits] = ipaddr.IPv4.parseCIDR(sshFrom);
  const network = ipaddr.IPv4.networkAddressFromCIDR(sshFrom);
  if (bits === 0) refuseSource('--ssh-from would open SSH to everyone.');
  if (`${address}` !== `${network}`) refuseSource(`--ssh-from ${sshFrom} must be ${address}/32 or ${network}/${bits}.`);
  return `${network}/${bits}`;
}

function delayed(signal: AbortSignal, milliseconds: number): AbortSignal {
  const later = new AbortController();
  signal.addEventListener('abort', () => setTimeout(() => later.abort(), milliseconds).unref());
  return later.signal;
}

async function stillNeeded(site: Site): Promise<string | undefined> {
  // Asking for a name before it exists would leave its absence in resolvers' caches.
  const mayAnswer = (await site.state.record('load-balancers')) && (await site.assets.kubeconfig());
  return mayAnswer ? bootstrapNeed(site) : 'the stages to be applied';
}

async function addNodeLogs(
  site: Site,
  { id, folder, findings }: Gathering,
  { source, ...login }: Login & { source: string | undefined },
  signal: AbortSignal,
): Promise<void> {
  const route = findings.sshRoute();
  const { host, port, open } = route;
  const file = join(folder, 'nodes.tar.gz');
  const fetchLogs = (): Promise<void> =>
    asActivity(site, { name: 'node-logs' }, async () => {
      const limit = AbortSignal.any([signal, AbortSignal.timeout(seconds(60))]);
      const connection = await connectTo(login.env, route, limit).catch((error) => {
        throw new InstallerError(ExitCode.other, `Cannot reach ${host}:${port}: ${reasonOf(error)}`, {
          next: route.advice,
        });
      });
      await fetchNodeLogs(connection, login, route, { id, file, signal }).catch(async (error) => {
        await rm(file, { force: true });
        throw error;
      });
      return 'done';
    });
  await (open && source ? withSshAccess(site, (pace) => open(source, pace), signal, fetchLogs) : fetchLogs());
}
