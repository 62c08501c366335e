import { recordProblems } from '../../../src/dns/external.js';
import { ExitCode, InstallerError, listed } from '../../../src/errors.js';
import { minutes, NotYet, type Pace, seconds, waitUntil } from '../../../src/wait.js';
import type { Session } from '../declare.js';
import { withRecords } from './by-hand.js';
import { resolversOf } from './reach.js';
import { stillNeeded } from './records.js';
import { recordsOf } from './site.js';
import type { Addressing } from './values.js';

/** Prints the records that someone else must make, and waits until every name server of the nodes gives them. */
export async function awaitExternalRecords(session: Session, addressing: Addressing, pace: Pace): Promise<void> {
  const records = (await stillNeeded(recordsOf(session, addressing), session.state)).sort((a, b) =>
    a.type.localeCompare(b.type),
  );
  session.say('info', withRecords('The cluster needs these DNS records:', records));

  const next = 'Correct the records, and run the same command again.';
  let report = '';
  const waiting = { everyMs: seconds(15), limitMs: minutes(15), exitCode: ExitCode.infrastructure };
  await waitUntil(pace, waiting, async () => {
    const problems = await recordProblems(resolversOf(session), session.config.domain, records);
    if (problems.length === 0) return true;
    const latest = listed('No machine starts until DNS is right:', problems);
    if (latest !== report) session.say('warn', latest);
    report = latest;
    return new NotYet('the DNS records');
  }).catch((error) => {
    throw error instanceof InstallerError
      ? new InstallerError(error.exitCode, `${error.message}. ${report}`, { next })
      : error;
  });
}
