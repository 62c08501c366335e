import { type Files, manifest } from './assets.js';

export const guestNamespace = 'openshift-cluster-api-guests';

/** What cluster-api/ holds on any platform: the namespace, and the Cluster that refers to the platform's own. */
export function clusterApiBasis(name: string, apiVersion: string, kind: string): Files {
  const namespace = guestNamespace;
  return {
    'cluster-api/000_capi-namespace.yaml': manifest('v1', 'Namespace', { name: namespace }, { spec: {} }),
    'cluster-api/01_capi-cluster.yaml': manifest(
      'cluster.x-k8s.io/v1beta1',
      'Cluster',
      { namespace, name },
      { spec: { infrastructureRef: { apiVersion, kind, namespace, name } } },
    ),
  };
}
