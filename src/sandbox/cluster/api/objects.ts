import { consoleHost } from '../services.js';
import { type Cluster, hasReached, type Simulation } from '../state.js';

interface Condition {
  type: string;
  status: 'True' | 'False';
  lastTransitionTime: string;
  message?: string;
}

export interface KubeObject {
  metadata: {
    name: string;
    namespace?: string;
    labels?: Record<string, string>;
    uid?: string;
    resourceVersion?: string;
    creationTimestamp?: string;
  };
  data?: object;
  spec?: object;
  status?: object;
  /** The cells after the name, for clients that ask for a table. */
  cells?: string[];
}

export interface ResourceType {
  groupVersion: string;
  plural: string;
  kind: string;
  namespaced: boolean;
  shortNames?: string[];
  columns?: string[];
  list(cluster: Cluster, simulation: Simulation): KubeObject[];
  /** The one subresource that can be replaced. `put` throws an ApiError to refuse. */
  subresource?: { name: string; put(name: string, body: unknown): void };
}

export class ApiError extends Error {
  constructor(
    readonly code: number,
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

/** Before the cluster began, so that a client's rule on how long a condition must have held passes at any speed. */
export const backDated = ({ createdAt }: Cluster): string =>
  new Date(createdAt - 600_000).toISOString().replace(/\.\d+/, '');

/** OpenShift 4.15 is Kubernetes 1.28. */
export const kubernetesMinor = ({ blueprint }: Cluster): number => Number(blueprint.version.split('.')[1]) + 13;

function condition(cluster: Cluster, type: string, holds: boolean, message?: string): Condition {
  return { type, status: holds ? 'True' : 'False', lastTransitionTime: backDated(cluster), message };
}

const operatorNames = ({ tasks }: Simulation): string[] =>
  [
    ...new Set([
      ...tasks.map(({ operator }) => operator),
      'authentication',
      'console',
      'dns',
      'etcd',
      'kube-apiserver',
    ]),
  ].sort();
const needRoutes = ['authentication', 'console'];

function operatorStatus(cluster: Cluster, { tasks }: Simulation, name: string) {
  const own = tasks.filter((task) => task.operator === name || (needRoutes.includes(name) && task.name === 'routes'));
  const reports = own.map((task) => cluster.reports[task.name]);
  const messages = (state: string) =>
    reports.flatMap((report) => (report?.state === state ? report.message : [])).join('; ') || undefined;
  const available =
    own.length > 0 ? reports.every((report) => report?.state === 'done') : hasReached(cluster, 'serving');
  return { name, available, degraded: messages('degraded'), waiting: messages('waiting') };
}

function clusterOperator(cluster: Cluster, simulation: Simulation, operator: string): KubeObject {
  const { name, available, degraded, waiting } = operatorStatus(cluster, simulation, operator);
  const version = available ? cluster.blueprint.version : '';
  const conditions = [
    condition(cluster, 'Available', available, degraded ?? waiting),
    condition(cluster, 'Progressing', !available, waiting),
    condition(cluster, 'Degraded', degraded !== undefined, degraded),
  ];
  return {
    metadata: { name },
    spec: {},
    status: { conditions, versions: available ? [{ name: 'operator', version }] : [] },
    cells: [version, ...conditions.map(({ status }) => status), degraded ?? waiting ?? ''],
  };
}

function clusterVersion(cluster: Cluster, simulation: Simulation): KubeObject {
  const { version } = cluster.blueprint;
  const installed = cluster.phase === 'installed';
  const degraded = operatorNames(simulation).filter((name) => operatorStatus(cluster, simulation, name).degraded);
  const failure = degraded.length > 0 ? `Cluster operators ${degraded.join(', ')} are degraded` : undefined;
  const conditions = [
    condition(cluster, 'Available', installed, installed ? `Done applying ${version}` : undefined),
    condition(cluster, 'Failing', failure !== undefined, failure),
    condition(cluster, 'Progressing', !installed, `${installed ? 'Cluster version is' : 'Working towards'} ${version}`),
  ];
  return { metadata: { name: 'version' }, spec: {}, status: { desired: { version }, conditions } };
}

function nodes(cluster: Cluster, simulation: Simulation): KubeObject[] {
  const kubeletVersion = `v1.${kubernetesMinor(cluster)}.0`;
  return simulation.nodes(cluster).map((node) => {
    const { name, address, role } = node;
    const { providerId, ready } = simulation.statusOf(cluster, node);
    const roles = role === 'master' ? ['control-plane', 'master'] : [role];
    return {
      metadata: { name, labels: Object.fromEntries(roles.map((each) => [`node-role.kubernetes.io/${each}`, ''])) },
      spec: providerId
        ? { providerID: providerId }
        : { taints: [{ key: 'node.cloudprovider.kubernetes.io/uninitialized', value: 'true', effect: 'NoSchedule' }] },
      status: {
        addresses: [{ type: 'InternalIP', address }],
        conditions: [condition(cluster, 'Ready', ready)],
        nodeInfo: { architecture: simulation.architecture, kubeletVersion },
      },
      cells: [ready ? 'Ready' : 'NotReady', roles.join(','), kubeletVersion],
    };
  });
}

function configMaps(cluster: Cluster): KubeObject[] {
  const bootstrap = { metadata: { namespace: 'kube-system', name: 'bootstrap' }, data: { status: 'complete' } };
  const ingress = {
    metadata: { namespace: 'openshift-config-managed', name: 'default-ingress-cert' },
    data: { 'ca-bundle.crt': cluster.ingressCa },
  };
  return [...(hasReached(cluster, 'bootstrapped') ? [bootstrap] : []), ...(isPublished(cluster) ? [ingress] : [])];
}

const isPublished = (cluster: Cluster): boolean =>
  cluster.phase === 'installed' || cluster.reports.routes?.state === 'done';

function routes(cluster: Cluster): KubeObject[] {
  const host = consoleHost(cluster);
  const ingress = [{ host, routerName: 'default', conditions: [condition(cluster, 'Admitted', true)] }];
  const route = { metadata: { namespace: 'openshift-console', name: 'console' }, spec: { host }, status: { ingress } };
  return isPublished(cluster) ? [route] : [];
}

function etcds(cluster: Cluster): KubeObject[] {
  const conditions = [condition(cluster, 'EtcdBootstrapMemberRemoved', hasReached(cluster, 'independent'))];
  return [{ metadata: { name: 'cluster' }, spec: { managementState: 'Managed' }, status: { conditions } }];
}

const usualTypes: ResourceType[] = [
  {
    groupVersion: 'v1',
    plural: 'configmaps',
    kind: 'ConfigMap',
    namespaced: true,
    shortNames: ['cm'],
    list: configMaps,
  },
  {
    groupVersion: 'v1',
    plural: 'nodes',
    kind: 'Node',
    namespaced: false,
    shortNames: ['no'],
    columns: ['Status', 'Roles', 'Version'],
    list: nodes,
  },
  {
    groupVersion: 'config.openshift.io/v1',
    plural: 'clusteroperators',
    kind: 'ClusterOperator',
    namespaced: false,
    shortNames: ['co'],
    columns: ['Version', 'Available', 'Progressing', 'Degraded', 'Message'],
    list: (cluster, simulation) => operatorNames(simulation).map((name) => clusterOperator(cluster, simulation, name)),
  },
  {
    groupVersion: 'config.openshift.io/v1',
    plural: 'clusterversions',
    kind: 'ClusterVersion',
    namespaced: false,
    list: (cluster, simulation) => [clusterVersion(cluster, simulation)],
  },
  { groupVersion: 'operator.openshift.io/v1', plural: 'etcds', kind: 'Etcd', namespaced: false, list: etcds },
  { groupVersion: 'route.openshift.io/v1', plural: 'routes', kind: 'Route', namespaced: true, list: routes },
];

export const typesOf = (simulation: Simulation): ResourceType[] => [...usualTypes, ...simulation.resourceTypes];
