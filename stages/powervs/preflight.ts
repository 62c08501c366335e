import type { Installation } from '../../src/engine/installation.js';
import { Look } from '../../src/engine/look.js';
import { kindsOf } from '../../src/engine/stack/states.js';
import { checkAccount } from '../../src/ibm/account.js';
import { accountProblems } from '../../src/ibm/preflight/index.js';
import { nameProblems, userDataProblems } from '../../src/ibm/preflight/limits.js';
import type { Problem, Work } from '../../src/preflight.js';
import type { Session } from './declare.js';

export async function accountProblemsOf(
  { config, assets, ibm }: Session,
  installation: Installation,
  work: Work,
  skipped: readonly string[],
): Promise<Problem[]> {
  const [cloud, facts] = await Promise.all([ibm(), assets.peekFacts()]);
  await checkAccount(cloud, facts?.dns.instanceCrn);
  return accountProblems(cloud, { ...work, config, facts, ownRecords: () => ownRecords(installation) }, skipped);
}

export async function assetProblemsOf({ config, assets }: Session): Promise<Problem[]> {
  const [facts, ignition] = await Promise.all([assets.peekFacts(), assets.peekIgnition()]);
  return [...nameProblems({ config, facts }), ...userDataProblems(config, ignition?.get('master.ign'))];
}

async function ownRecords(installation: Installation): Promise<string[]> {
  if (!(await installation.state.identity())) return [];
  const kinds = (await kindsOf(installation)).filter(({ type }) => type.endsWith('_record'));
  const found = await Promise.all(kinds.map(async (kind) => (await kind.find?.(new Look())) ?? []));
  return found.flat().flatMap(({ verdict, name }) => (verdict === 'kept' ? [] : [name]));
}
