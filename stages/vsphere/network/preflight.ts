import { ownerOf, strangersAmong } from '../../../src/dns/ownership.js';
import { zoneOf } from '../../../src/dns/query.js';
import { Reader, wildcardProblem } from '../../../src/dns/reader.js';
import { Look } from '../../../src/engine/look.js';
import { InstallerError } from '../../../src/errors.js';
import { type Problem, problemFrom, refusal, type Work, warning } from '../../../src/preflight.js';
import { balancerSetup, defaultImage } from '../balancer/setup.js';
import type { Session } from '../declare.js';
import { foreseeAddresses, infraIdOf } from './addresses.js';
import { resolversOf, updateServer } from './reach.js';
import { dnsUpdatesOf, recordsOf, siteOf } from './site.js';
import { findZones } from './zones.js';

export async function checkAddresses(session: Session): Promise<Problem[]> {
  await foreseeAddresses(session);
  return [];
}

export async function checkBalancer(session: Session, { planned }: Work): Promise<Problem[]> {
  if (!planned.includes('load-balancers') || siteOf(session).balancer.external) return [];
  const isPublic = balancerSetup(session).image === defaultImage;
  const problem = `the cluster's images are mirrored, and the balancer will pull ${defaultImage} from the internet`;
  return session.config.mirrored && isPublic ? [warning('vsphere.balancer.image', problem)] : [];
}

/** The server takes our records, the nodes can see them, and nobody else has their names. */
export async function checkDns(session: Session, { planned }: Work): Promise<Problem[]> {
  const dns = dnsUpdatesOf(session);
  if (!dns) return [];
  session.dnsKeySecret();
  const { domain } = session.config;
  const server = updateServer(session, dns);
  try {
    await zoneOf(server, domain);
  } catch (error) {
    if (!(error instanceof InstallerError)) throw error;
    return [refusal('vsphere.dns.server', error.message)];
  }

  const infraId = await infraIdOf(session);
  const addressing = await foreseeAddresses(session);
  const { forward } = await findZones(session, addressing);
  const problems = await unseen(session, forward);
  const records = recordsOf(session, addressing).filter(({ stack }) => planned.includes(stack));
  if (records.length === 0) return problems;

  const reader = new Reader(server, domain, new Look());
  const claim = { infraId, domain, stateIds: new Set<string>() };
  if (await reader.hasWildcard()) problems.push(refusal('baseDomain', `${wildcardProblem(domain)}. Remove it`));
  const owner = await ownerOf(reader, claim);
  // The states tell who has won, and so the apply does.
  if (owner === 'contested') return problems;
  if (owner === 'another') {
    const problem = `${domain} belongs to ${(await reader.owners()).join(', ')}`;
    return [
      ...problems,
      refusal('metadata.name', `${problem}. Choose another name, or destroy the cluster that has it`),
    ];
  }
  const strangers = (await strangersAmong(records, reader, claim)).map(({ record: { name, type }, why }) =>
    type === 'PTR'
      ? refusal('vsphere.addresses', `the PTR record ${name} exists, and ${why}. Use another address, or remove it`)
      : refusal('metadata.name', `the DNS record ${name} exists, and ${why}. Choose another name, or remove it`),
  );
  return [...problems, ...strangers];
}

/** This machine may be unable to reach a name server that the nodes can, so silence is only a warning. */
async function unseen(session: Session, zone: string): Promise<Problem[]> {
  const each = resolversOf(session).map(async (resolver) => {
    try {
      const seen = await zoneOf(resolver, session.config.domain);
      if (seen === zone) return [];
      const problem = `${resolver.name} does not see the zone ${zone}, so the nodes would not find the cluster's records`;
      return [(seen ? refusal : warning)('vsphere.nameservers', problem)];
    } catch (error) {
      return [problemFrom('vsphere.nameservers', error)];
    }
  });
  return (await Promise.all(each)).flat();
}
