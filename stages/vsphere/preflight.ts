import { type Problem, problemFrom, runChecks, type Work } from '../../src/preflight.js';
import { ownNames } from '../../src/vsphere/names.js';
import { vcenterChecks } from '../../src/vsphere/preflight/index.js';
import type { Session } from './declare.js';
import { machinesOf } from './machines.js';
import { listedAddresses } from './network/addresses.js';
import { workerLabel } from './network/hosts.js';
import { networkChecks } from './network/index.js';
import { domainsInUse } from './tasks/placement.js';

/** Those beyond the number that was last applied. */
async function addedWorkers({ state, config }: Session): Promise<string[]> {
  const built = (await state.record('workers'))?.outputs?.worker_ids;
  if (!Array.isArray(built)) return [];
  return Array.from({ length: config.compute.replicas }, (_, index) => workerLabel(index)).slice(built.length);
}

async function vcenterProblems(session: Session, work: Work, skipped: readonly string[]): Promise<Problem[]> {
  const { config, settings, assets } = session;
  const vcenter = await session.vcenter();
  const [facts] = await Promise.all([assets.peekFacts(), vcenter.login()]);
  const added = await addedWorkers(session);
  const planned = machinesOf(session).filter(
    ({ stack, label }) => work.planned.includes(stack) || added.includes(label),
  );
  const listed = listedAddresses(session);
  const { diskType } = config.platform;
  const plans = {
    ...{ vcenter, work, infraId: facts?.infraId },
    domains: domainsInUse(config, settings),
    machines: planned.map(({ label, failureDomain, diskGiB }) => ({
      name: ownNames(facts?.infraId ?? config.name).machine(label),
      domain: failureDomain,
      diskGiB,
    })),
    thick: diskType && diskType !== 'thin',
    addresses: planned.flatMap(({ label }) => listed[label] ?? []),
  };
  return runChecks(vcenterChecks, plans, skipped);
}

/** A login that is missing or wrong does not hide what is wrong with DNS and phpIPAM. */
export async function accountProblemsOf(session: Session, work: Work, skipped: readonly string[]): Promise<Problem[]> {
  const problems = await Promise.all([
    vcenterProblems(session, work, skipped).catch((error) => {
      const problem = problemFrom('vCenter', error);
      return problem.level === 'refusal' ? [problem] : Promise.reject(error);
    }),
    runChecks(networkChecks(session), work, skipped),
  ]);
  return problems.flat();
}
