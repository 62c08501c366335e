import type { IncomingMessage } from 'node:http';
import type { TLSSocket } from 'node:tls';
import type { Cluster, Simulation } from '../state.js';
import { discovery, pathOf } from './discovery.js';
import { backDated, type KubeObject, kubernetesMinor, type ResourceType, resourceTypes } from './objects.js';

type Answer = [code: number, body: object | string];

function failure(code: number, reason: string, message: string, details?: object): Answer {
  return [code, { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, reason, details, code }];
}

/** The read-only part of the Kubernetes API that an installer and a curious user need. */
export function answer(simulation: Simulation, cluster: Cluster, request: IncomingMessage): Answer {
  const [path = '', query] = (request.url ?? '').split('?');
  if (['/readyz', '/livez', '/healthz'].includes(path)) return [200, 'ok'];
  if (path === '/version') {
    const minor = kubernetesMinor(cluster);
    return [200, { major: '1', minor: String(minor), gitVersion: `v1.${minor}.0`, platform: 'linux/ppc64le' }];
  }
  const socket = request.socket as TLSSocket;
  if (!socket.authorized) {
    return socket.getPeerX509Certificate()
      ? failure(401, 'Unauthorized', 'Unauthorized')
      : failure(403, 'Forbidden', `forbidden: User "system:anonymous" cannot get path "${path}"`, {});
  }
  if (request.method !== 'GET' || ['true', '1'].includes(new URLSearchParams(query).get('watch') ?? '')) {
    return failure(405, 'MethodNotAllowed', 'the simulated cluster allows only get and list');
  }
  const document = discovery.get(path);
  if (document) return [200, document];

  const [, prefix, namespace, plural, name] =
    /^(\/api\/v1|\/apis\/[^/]+\/[^/]+)(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?$/.exec(path) ?? [];
  const type = resourceTypes.find((each) => pathOf(each.groupVersion) === prefix && each.plural === plural);
  if (!type) return failure(404, 'NotFound', 'the server could not find the requested resource', {});
  const objects = type
    .list(cluster, simulation)
    .filter(({ metadata }) => metadata.namespace === namespace || (!namespace && !name))
    .filter(({ metadata }) => !name || metadata.name === name);
  const [first] = objects;
  if (name && !first) return notFound(type, name);
  if (type.columns && request.headers.accept?.includes('as=Table')) return [200, table(type.columns, objects)];

  const { groupVersion: apiVersion, kind } = type;
  const items = objects.map(({ cells: _cells, metadata, ...rest }) => {
    return { apiVersion, kind, metadata: { ...metadata, creationTimestamp: backDated(cluster) }, ...rest };
  });
  return [200, (name && items[0]) || { apiVersion, kind: `${kind}List`, metadata: {}, items }];
}

function notFound({ groupVersion, plural }: ResourceType, name: string): Answer {
  const group = groupVersion === 'v1' ? undefined : groupVersion.split('/')[0];
  const resource = group ? `${plural}.${group}` : plural;
  return failure(404, 'NotFound', `${resource} "${name}" not found`, { name, group, kind: plural });
}

function table(columns: string[], objects: KubeObject[]): object {
  return {
    kind: 'Table',
    apiVersion: 'meta.k8s.io/v1',
    metadata: {},
    columnDefinitions: ['Name', ...columns].map((name) => ({ name, type: 'string', description: '', priority: 0 })),
    rows: objects.map(({ metadata, cells = [] }) => ({
      cells: [metadata.name, ...cells],
      object: { kind: 'PartialObjectMetadata', apiVersion: 'meta.k8s.io/v1', metadata },
    })),
  };
}
