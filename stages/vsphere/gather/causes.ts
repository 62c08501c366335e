import {
  absentMachine,
  apply,
  causeByHealth,
  expiredCertificates,
  statusOf,
  unfinishedStages,
  unknownCause,
} from '../../../src/gather/causes.js';
import type { Cause, Symptoms } from '../../../src/gather/findings.js';
import { balancerLabel, bootstrapLabel } from '../network/hosts.js';
import type { Evidence } from './evidence.js';

export interface Case extends Symptoms {
  /** Those that bootstrap needs, which leaves out the workers. */
  expected: { label: string; name: string; stage: string; address: string | undefined }[];
  updatesDns: boolean;
  evidence: Evidence;
}

const readNodeLogs = 'Read the node logs: `installer gather bootstrap --ssh`.';

/** Why bootstrap is not complete, most likely first. Health is a symptom, so it counts only if nothing else is wrong. */
export function likelyCauses(subject: Case): [Cause, ...Cause[]] {
  const [first, ...rest] = [expiredCertificates, machines, unfinishedStages, records].flatMap((check) =>
    check(subject),
  );
  return first ? [first, ...rest] : [symptom(subject)];
}

function machines(subject: Case): Cause[] {
  const { evidence, expected } = subject;
  return expected.flatMap(({ name, stage, address }): Cause[] => {
    if (!evidence.machines || statusOf(subject, stage) === 'pending') return [];
    const machine = evidence.machines.find((each) => each.name === name);
    if (!machine) return [absentMachine(subject, { name, stage })];
    if (machine.powerState !== 'poweredOn')
      return [{ problem: `Machine ${name} is not powered on.`, next: 'Power it on in vCenter.' }];
    // A guest reports nothing until its tools run, and FCOS has none.
    if (!address || machine.addresses.length === 0 || machine.addresses.includes(address)) return [];
    return [
      {
        problem: `Machine ${name} reports ${machine.addresses.join(', ')}, and should have ${address}.`,
        next: 'Check that the template has never been powered on, and that vsphere.interface names its NIC if it is set.',
      },
    ];
  });
}

function records(subject: Case): Cause[] {
  return (subject.evidence.recordProblems ?? [])
    .filter(({ stage }) => statusOf(subject, stage) !== 'pending')
    .map(({ stage, problem }) => ({
      problem: `DNS: ${problem}.`,
      next: subject.updatesDns ? apply(stage) : 'Correct it on your DNS server.',
    }));
}

function symptom(subject: Case): Cause {
  const { evidence, expected, waitingFor } = subject;
  const hasOurBalancer = expected.some(({ label }) => label === balancerLabel);
  if (!hasOurBalancer) {
    return (
      unknownCause(subject) ?? {
        problem: `The machines run and the records are right, but we cannot see your balancer. Still waiting for ${waitingFor}`,
        next: `Check that it passes on 6443 and 22623 to the bootstrap machine and the control plane. ${readNodeLogs}`,
      }
    );
  }
  const { backends } = evidence;
  if (!backends) {
    return {
      problem: `The balancer runs, but its status cannot be read (${evidence.unreadable.find((part) => part.startsWith('backends'))}).`,
      next: 'Check that this host can reach it, and that it can pull its image: `journalctl -u haproxy` there, as core.',
    };
  }

  const isUp = (label: string): boolean =>
    backends.some(({ service, machine, status }) => service === 'api' && machine === label && status.startsWith('UP'));
  const masters = expected
    .filter(({ stage }) => stage === 'cluster')
    .map(({ name, label }) => ({ name, isUp: isUp(label) }));
  const ifNoneServes = {
    problem:
      'The bootstrap machine runs, but does not serve the API. It may have failed to pull the release image: check the pull secret, the gateway, the proxy and the mirrors.',
    next: readNodeLogs,
  };
  return causeByHealth(subject, { bootstrap: isUp(bootstrapLabel), masters }, { ifNoneServes, readNodeLogs });
}
