import type { Kind } from '../../../src/engine/kinds.js';
import { Look } from '../../../src/engine/look.js';
import { kindFor } from '../../../src/engine/stack/states.js';
import { ExitCode, InstallerError } from '../../../src/errors.js';
import { reasonOf } from '../../../src/http.js';
import { Reservations } from '../../../src/ipam/reservations.js';
import { machineKind, ownNames } from '../../../src/vsphere/names.js';
import { minutes, NotYet, type Pace, seconds, waitUntil } from '../../../src/wait.js';
import { statusPort } from '../balancer/haproxy.js';
import { backendsOf } from '../balancer/status.js';
import type { Session } from '../declare.js';
import { recordedIn } from './addresses.js';
import { withRecords } from './by-hand.js';
import { balancerLabel, bootstrapLabel } from './hosts.js';
import { phpIpamAt } from './reach.js';
import { dnsUpdatesOf, phpIpamOf, recordsOf, siteOf } from './site.js';

export async function afterCluster(session: Session): Promise<void> {
  const recorded = await recordedIn(session.state);
  if (!recorded) return;
  const { external } = siteOf(session).balancer;
  if (external) session.say('info', `Take the cluster's machines out of your balancer at ${external}.`);
  if (!dnsUpdatesOf(session))
    session.say('info', withRecords('Remove those of these DNS records that remain:', recordsOf(session, recorded)));
}

/** Gives back the bootstrap machine's address once no balancer can send a client to it, and says what is left to do. */
export async function afterBootstrap(session: Session, kinds: Kind[], pace: Pace): Promise<void> {
  const recorded = await recordedIn(session.state);
  if (!recorded) return;
  const { bootstrap, balancer } = recorded.addresses;
  if (siteOf(session).balancer.external)
    session.say('info', `Take ${bootstrap} out of your balancer now, before that address is used again.`);
  if (!dnsUpdatesOf(session)) {
    const records = recordsOf(session, recorded).filter(({ stage }) => stage === 'bootstrap');
    session.say('info', withRecords(`Remove these DNS records now, before ${bootstrap} is used again:`, records));
  }

  const subnet = phpIpamOf(session);
  if (!subnet) return;
  const { infraId } = await session.state.requireIdentity();
  const reservations = new Reservations(await phpIpamAt(session, subnet), infraId);
  if (!(await reservations.held())[bootstrapLabel]) return;
  const kept = `${bootstrap} stays reserved in phpIPAM until \`installer destroy cluster\``;
  if (siteOf(session).balancer.external) return session.say('info', `${kept}, since we cannot see your balancer.`);

  const machines = (await kindFor(kinds, machineKind).find?.(new Look())) ?? [];
  const hasBalancer = machines.some(({ name }) => name === ownNames(infraId).machine(balancerLabel));
  const doubt = hasBalancer && (await whyStillListed(session, balancer, pace));
  if (doubt) return session.say('warn', `${kept}: ${doubt}. \`installer destroy bootstrap\` looks again.`);
  await reservations.release(bootstrapLabel);
  session.say('info', `Released ${bootstrap} in phpIPAM.`);
}

/** Nothing once the balancer has dropped the bootstrap machine. */
async function whyStillListed(session: Session, balancer: string, pace: Pace): Promise<string | undefined> {
  const stillListed = 'the balancer still lists it';
  async function look(): Promise<string | undefined> {
    try {
      const backends = await backendsOf(session.env, balancer, pace.signal);
      const states = backends.filter(({ machine }) => machine === bootstrapLabel).map(({ status }) => status);
      return states.length > 0 && states.every((status) => status.startsWith('MAINT')) ? undefined : stillListed;
    } catch (error) {
      pace.signal.throwIfAborted();
      return `the balancer's status at ${balancer}:${statusPort} cannot be read (${reasonOf(error)})`;
    }
  }
  if (!dnsUpdatesOf(session)) return look();

  // The record has gone, and the name servers forget it within its time to live. That is no reason to fail.
  const waiting = { everyMs: seconds(5), limitMs: minutes(3), exitCode: ExitCode.infrastructure };
  return waitUntil({ ...pace, timeoutMs: undefined }, waiting, async () => {
    const doubt = await look();
    return doubt === stillListed ? new NotYet('the balancer to drop the bootstrap machine') : doubt;
  }).catch((error) => (error instanceof InstallerError ? stillListed : Promise.reject(error)));
}
