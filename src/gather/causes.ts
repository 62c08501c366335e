import type { Cause, CommonEvidence, Symptoms } from './findings.js';

// The causes, and the advice, that are the same on every platform.

type Case = Symptoms & { evidence: CommonEvidence };

export const apply = (stage: string): string => `Run \`installer create cluster --stage ${stage}\`.`;
export const restart = 'Run `installer create cluster --restart-bootstrap`.';

export const statusOf = ({ stages }: Symptoms, stage: string) => stages.find(({ name }) => name === stage)?.status;

export function expiredCertificates({ evidence: { certificatesExpire }, now }: Case): Cause[] {
  if (!certificatesExpire || certificatesExpire > now) return [];
  return [
    { problem: `The certificates in bootstrap.ign expired at ${certificatesExpire.toISOString()}.`, next: restart },
  ];
}

export function unfinishedStages({ stages }: Symptoms): Cause[] {
  return stages
    .filter(({ status }) => status === 'pending' || status === 'incomplete')
    .map(({ name, status }) => ({
      problem: `Stage ${name} ${status === 'pending' ? 'has not been applied' : 'did not finish'}.`,
      next: apply(name),
    }));
}

export function absentMachine(symptoms: Symptoms, { name, stage }: { name: string; stage: string }): Cause {
  if (statusOf(symptoms, stage) !== 'removed')
    return { problem: `Machine ${name} does not exist.`, next: apply(stage) };
  return {
    problem: `Machine ${name} was destroyed before the cluster could do without it.`,
    next: 'Start again with `installer destroy cluster`.',
  };
}

/** For when nothing was found wrong, and not all could be read. */
export function unknownCause({ evidence: { unreadable } }: Case): Cause | undefined {
  if (unreadable.length === 0) return undefined;
  return {
    problem: `Unknown, as some of the cloud could not be read (${unreadable[0]}).`,
    next: 'Run `installer gather bootstrap` again.',
  };
}

const healthyInfrastructure = ({ waitingFor }: Symptoms): Cause => ({
  problem: `The infrastructure is healthy. Still waiting for ${waitingFor}`,
  next: 'Check that this host can reach the API, and run `installer wait-for bootstrap-complete`.',
});

/** Which machines the balancer finds serving. */
interface Serving {
  bootstrap: boolean;
  masters: { name: string; isUp: boolean }[];
}

/** How far the machines have come, for when the infrastructure is right. */
export function causeByHealth(
  subject: Case,
  { bootstrap, masters }: Serving,
  { ifNoneServes, readNodeLogs }: { ifNoneServes: Cause; readNodeLogs: string },
): Cause {
  const down = masters.filter(({ isUp }) => !isUp).map(({ name }) => name);
  // The bootstrap machine stops serving once the control plane has taken over.
  if (down.length === masters.length && !bootstrap) return ifNoneServes;
  if (down.length === 0) return unknownCause(subject) ?? healthyInfrastructure(subject);
  return {
    problem: `The control plane has not come up on ${down.join(', ')}. Still waiting for ${subject.waitingFor}`,
    next: readNodeLogs,
  };
}
