import { ExitCode, InstallerError, listed, messageOf } from '../errors.js';
import { minutes, NotYet, type Pace, seconds, type WaitOptions, waitUntil } from '../wait.js';
import {
  apiAnswers,
  apiOf,
  bootstrapReported,
  clusterInitialized,
  consoleAdmitted,
  etcdMemberRemoved,
  ingressAuthority,
  type Look,
  operatorsStable,
  operatorTroubles,
} from './conditions.js';
import type { Kube } from './kube.js';
import { withAuthority } from './kubeconfig.js';

interface Wait<T> extends WaitOptions {
  look: Look<T>;
}

export const restartAdvice =
  'If bootstrap has failed, `installer create cluster --restart-bootstrap` starts it again on new machines.';

const bootstrap = {
  exitCode: ExitCode.bootstrap,
  next: `Wait longer with \`installer wait-for bootstrap-complete\`. ${restartAdvice}`,
};
export const install = { exitCode: ExitCode.install, next: 'Wait longer with `installer wait-for install-complete`.' };

// The limits are openshift-install's, but for two: it waits for etcd without end, and reads the ingress CA only once.
const bootstrapWaits = (reportLimitMs = minutes(45)): Wait<true>[] => [
  { ...bootstrap, look: apiAnswers, everyMs: seconds(2), limitMs: minutes(20) },
  { ...bootstrap, look: bootstrapReported, everyMs: seconds(2), limitMs: reportLimitMs },
  { ...bootstrap, look: etcdMemberRemoved, everyMs: seconds(1), limitMs: minutes(30) },
];
const clusterWait = { ...install, look: clusterInitialized, everyMs: seconds(2), limitMs: minutes(40) };
const ingressWait = { ...install, look: ingressAuthority, everyMs: seconds(2), limitMs: minutes(2) };
const operatorsWait = {
  ...install,
  exitCode: ExitCode.operators,
  look: operatorsStable,
  everyMs: seconds(1),
  limitMs: minutes(30),
};
const consoleWait = { ...install, look: consoleAdmitted, everyMs: seconds(2), limitMs: minutes(2) };

/** Whether the cluster can do without its bootstrap machine. A cluster that does not answer cannot. */
export async function bootstrapProgress(kube: Kube): Promise<NotYet | 'complete'> {
  try {
    for (const { look } of bootstrapWaits()) {
      const answer = await look(kube);
      if (answer instanceof NotYet) return answer;
    }
    return 'complete';
  } catch (error) {
    return new NotYet(`${apiOf(kube)} (${messageOf(error)})`);
  }
}

export async function waitForBootstrap(kube: Kube, pace: Pace, reportLimitMs?: number): Promise<void> {
  for (const wait of bootstrapWaits(reportLimitMs)) await waitFor(kube, pace, wait);
}

/** `saveKubeconfig` is called only if the kubeconfig lacked the ingress CA, which `oc login` needs. */
export async function waitForInstall(
  kube: Kube,
  pace: Pace,
  saveKubeconfig: (text: string) => Promise<void>,
): Promise<{ consoleUrl?: string }> {
  await waitFor(kube, pace, clusterWait);
  const kubeconfig = withAuthority(kube.kubeconfig, await waitFor(kube, pace, ingressWait));
  if (kubeconfig) await saveKubeconfig(kubeconfig);
  await waitFor(kube, pace, operatorsWait);
  try {
    const consoleUrl = await waitFor(kube, pace, consoleWait);
    return consoleUrl ? { consoleUrl } : {};
  } catch (error) {
    // The cluster is installed whether or not its console can be reached.
    if (error instanceof InstallerError && !pace.signal.aborted) return {};
    throw error;
  }
}

/** The API comes and goes while the control plane rolls out, so every error is retried. */
export async function waitFor<T>(kube: Kube, pace: Pace, wait: Wait<T>): Promise<T> {
  let missing = new NotYet(apiOf(kube));
  let lastError: string | undefined;
  try {
    return await waitUntil(pace, wait, async () => {
      try {
        const answer = await wait.look(kube, pace.signal);
        if (answer instanceof NotYet) missing = answer;
        return answer;
      } catch (error) {
        pace.signal.throwIfAborted();
        lastError = messageOf(error);
        return missing;
      }
    });
  } catch (error) {
    if (!(error instanceof InstallerError) || pace.signal.aborted) throw error;
    const troubles = await operatorTroubles(kube, pace.signal).catch(() => []);
    const lines = [error.message];
    if (lastError) lines.push(`Last error: ${lastError}`);
    if (troubles.length > 0) lines.push(listed('Cluster operators in trouble:', troubles));
    throw new InstallerError(error.exitCode, lines.join('\n'), { next: error.next });
  }
}
