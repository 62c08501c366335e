import { ExitCode, InstallerError } from '../../../src/errors.js';
import type { Findings, SshRoute } from '../../../src/gather/findings.js';
import { ownNames } from '../../../src/vsphere/names.js';
import type { Session } from '../declare.js';
import { machinesOf } from '../machines.js';
import { recordedIn } from '../network/addresses.js';
import { byLabel } from '../network/hosts.js';
import { dnsUpdatesOf } from '../network/site.js';
import type { Addressing } from '../network/values.js';
import { likelyCauses } from './causes.js';
import { collectEvidence, type Evidence } from './evidence.js';

export async function investigate(session: Session): Promise<Findings> {
  const [{ infraId }, addressing] = await Promise.all([session.state.requireIdentity(), recordedIn(session.state)]);
  const evidence = await collectEvidence(session, infraId, addressing);
  const addresses = addressing ? byLabel(addressing) : {};
  const expected = machinesOf(session)
    .filter(({ stack }) => stack !== 'workers')
    .map(({ label, stage }) => ({ label, stage, name: ownNames(infraId).machine(label), address: addresses[label] }));
  const updatesDns = dnsUpdatesOf(session) !== undefined;
  return {
    evidence,
    sections: sectionsOf(evidence),
    causes: (symptoms) => likelyCauses({ ...symptoms, expected, updatesDns, evidence }),
    sshRoute: () => sshRoute(addressing),
  };
}

const sectionsOf = ({ machines, recordProblems, backends }: Evidence): Findings['sections'] => ({
  Machines: machines?.map(({ name, powerState = 'unknown', addresses }) => [name, powerState, addresses.join(', ')]),
  'Wrong DNS records': recordProblems?.map(({ problem }) => [problem]),
  "The balancer's backends": backends?.map(({ service, machine, status }) => [service, machine, status]),
});

function sshRoute(addressing: Addressing | undefined): SshRoute {
  if (!addressing)
    throw new InstallerError(ExitCode.other, 'The bundle has no node logs: the bootstrap machine has no address yet.');
  const { bootstrap: host, controlPlane: masters } = addressing.addresses;
  return { host, port: 22, masters, advice: 'Check that this host, or its proxy, can reach the machine network.' };
}
