import { recordProblems } from '../../../src/dns/external.js';
import { type CommonEvidence, readerInto } from '../../../src/gather/findings.js';
import { earlyExpiry } from '../../../src/openshift/renewal.js';
import { describeMachines } from '../../../src/vsphere/machines.js';
import { type Backend, backendsOf } from '../balancer/status.js';
import type { Session } from '../declare.js';
import { resolversOf } from '../network/reach.js';
import { recordsOf, siteOf } from '../network/site.js';
import type { Addressing } from '../network/values.js';

export interface Evidence extends CommonEvidence {
  /** `addresses` are those that the guest reports. */
  machines?: { name: string; powerState?: string | undefined; addresses: string[] }[];
  /** What the nodes' name servers get wrong, by the stage that makes the records. */
  recordProblems?: { stage: string; problem: string }[];
  /** Those of our balancer that have a record. */
  backends?: Backend[];
}

/** Reads as much as it can: the failure that is being looked into may well break some of these calls. */
export async function collectEvidence(
  session: Session,
  infraId: string,
  addressing: Addressing | undefined,
): Promise<Evidence> {
  const { config, state, assets, env, pacing } = session;
  const evidence: Evidence = { unreadable: [] };
  const read = readerInto(evidence);
  const hasBalancer = !siteOf(session).balancer.external && (await state.record('load-balancers'));

  await Promise.all([
    read('machines', async () => describeMachines(await session.vcenter(), infraId)),
    read('recordProblems', async () => {
      if (!addressing) return undefined;
      // Asking for a name before it exists would leave its absence in resolvers' caches.
      const stages = (await state.record('bootstrap')) ? ['network', 'bootstrap'] : ['network'];
      const each = stages.map(async (stage) => {
        const records = recordsOf(session, addressing).filter((record) => record.stage === stage);
        const problems = await recordProblems(resolversOf(session), config.domain, records);
        return problems.map((problem) => ({ stage, problem }));
      });
      return [...new Map((await Promise.all(each)).flat().map((found) => [found.problem, found])).values()];
    }),
    read('backends', async () => {
      if (!addressing || !hasBalancer) return undefined;
      const backends = await backendsOf(env, addressing.addresses.balancer, pacing.signal);
      return backends.filter(({ status }) => !status.startsWith('MAINT'));
    }),
    read('certificatesExpire', async () => {
      const ignition = await assets.ignition();
      return ignition && earlyExpiry(ignition);
    }),
  ]);
  return evidence;
}
