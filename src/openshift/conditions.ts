import * as z from 'zod';
import { NotYet, seconds } from '../wait.js';
import type { Kube } from './kube.js';

/** One look at the cluster. It throws if the API does not answer. */
export type Look<T> = (kube: Kube, signal?: AbortSignal) => Promise<T | NotYet>;

const condition = z.object({
  type: z.string(),
  status: z.string(),
  message: z.string().nullish(),
  lastTransitionTime: z.string().nullish(),
});
type Condition = z.output<typeof condition>;

const conditions = z.array(condition).nullish();
export const withStatus = z.object({ status: z.object({ conditions }).nullish() });
const operatorList = z.object({ items: z.array(withStatus.extend({ metadata: z.object({ name: z.string() }) })) });
const configMap = z.object({ data: z.record(z.string(), z.string()).nullish() });
const route = z.object({
  status: z.object({ ingress: z.array(z.object({ host: z.string().optional(), conditions })).nullish() }).nullish(),
});

const operatorsPath = '/apis/config.openshift.io/v1/clusteroperators';

export function conditionOf(resource: z.output<typeof withStatus> | undefined, type: string): Condition | undefined {
  return resource?.status?.conditions?.find((candidate) => candidate.type === type);
}

export function stated({ type, status, message }: Condition): string {
  return `${type}=${status}${message ? `: ${message.replace(/\s+/g, ' ').trim()}` : ''}`;
}

export const apiOf = (kube: Kube): string => `the Kubernetes API at ${kube.server}`;

export const apiAnswers: Look<true> = async (kube, signal) =>
  (await kube.get('/version', z.object({}), signal)) ? true : new NotYet(apiOf(kube));

export const bootstrapReported: Look<true> = async (kube, signal) => {
  const report = await kube.get('/api/v1/namespaces/kube-system/configmaps/bootstrap', configMap, signal);
  return (
    report?.data?.status === 'complete' || new NotYet('bootstrapping to complete (ConfigMap kube-system/bootstrap)')
  );
};

/**
 * openshift-install waits for this on every cluster only from 4.18, but the etcd operator sets it on every cluster
 * from 4.15. Its builds up to February 2024, 4.15.0 among them, misspell the name.
 */
const memberRemoved = ['EtcdBootstrapMemberRemoved', 'EtcdBoostrapMemberRemoved'];

export const etcdMemberRemoved: Look<true> = async (kube, signal) => {
  const etcd = await kube.get('/apis/operator.openshift.io/v1/etcds/cluster', withStatus, signal);
  const removed = memberRemoved.some((type) => conditionOf(etcd, type)?.status === 'True');
  return removed || new NotYet('etcd to remove its bootstrap member (EtcdBootstrapMemberRemoved)');
};

export const clusterInitialized: Look<true> = async (kube, signal) => {
  const version = await kube.get('/apis/config.openshift.io/v1/clusterversions/version', withStatus, signal);
  if (!version) return new NotYet('the cluster to initialize (no ClusterVersion yet)');
  const unmet = Object.entries({ Available: 'True', Failing: 'False', Progressing: 'False' }).flatMap(
    ([type, wanted]) => {
      const found = conditionOf(version, type);
      if (!found) return [`${type} is not reported`];
      return found.status === wanted ? [] : [stated(found)];
    },
  );
  return unmet.length === 0 || new NotYet(`the cluster to initialize (${unmet.join('; ')})`);
};

export const ingressAuthority: Look<string> = async (kube, signal) => {
  const found = await kube.get(
    '/api/v1/namespaces/openshift-config-managed/configmaps/default-ingress-cert',
    configMap,
    signal,
  );
  return (
    found?.data?.['ca-bundle.crt'] ||
    new NotYet('the ingress CA (ConfigMap openshift-config-managed/default-ingress-cert)')
  );
};

export const operatorsStable: Look<true> = async (kube, signal) => {
  const operators = (await kube.get(operatorsPath, operatorList, signal))?.items ?? [];
  if (operators.length === 0) return new NotYet('cluster operators to appear');
  const unstable = operators.filter((operator) => {
    const progressing = conditionOf(operator, 'Progressing');
    const restedMs = Date.now() - Date.parse(progressing?.lastTransitionTime ?? '');
    return !(progressing?.status === 'False' && restedMs > seconds(30));
  });
  const names = unstable.map(({ metadata }) => metadata.name);
  return names.length === 0 || new NotYet(`cluster operators to stop progressing: ${names.join(', ')}`);
};

/** A cluster without the Console capability has no such route. */
export const consoleAdmitted: Look<string | undefined> = async (kube, signal) => {
  const found = await kube.get(
    '/apis/route.openshift.io/v1/namespaces/openshift-console/routes/console',
    route,
    signal,
  );
  if (!found) return undefined;
  const host = found.status?.ingress?.find((status) => conditionOf({ status }, 'Admitted')?.status === 'True')?.host;
  return host ? `https://${host}` : new NotYet('the console route to be admitted');
};

/** A line for each operator that is degraded or unavailable. */
export async function operatorTroubles(kube: Kube, signal: AbortSignal): Promise<string[]> {
  const operators = (await kube.get(operatorsPath, operatorList, signal))?.items ?? [];
  return operators.flatMap((operator) =>
    Object.entries({ Degraded: 'True', Available: 'False' }).flatMap(([type, bad]) => {
      const found = conditionOf(operator, type);
      return found?.status === bad ? [`${operator.metadata.name}: ${stated(found)}`] : [];
    }),
  );
}
