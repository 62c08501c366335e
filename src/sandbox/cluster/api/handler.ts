import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { messageOf } from '../../../errors.js';
import type { Cluster, Simulation } from '../state.js';
import { discover, pathOf } from './discovery.js';
import { ApiError, backDated, type KubeObject, kubernetesMinor, type ResourceType, typesOf } from './objects.js';

type Answer = [code: number, body: object | string];

function failure(code: number, reason: string, message: string, details?: object): Answer {
  return [code, { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, reason, details, code }];
}

/** The part of the Kubernetes API that an installer and a curious user need. */
export async function answer(simulation: Simulation, cluster: Cluster, request: IncomingMessage): Promise<Answer> {
  const [path = '', query] = (request.url ?? '').split('?');
  if (['/readyz', '/livez', '/healthz'].includes(path)) return [200, 'ok'];
  if (path === '/version') {
    const minor = kubernetesMinor(cluster);
    return [
      200,
      { major: '1', minor: String(minor), gitVersion: `v1.${minor}.0`, platform: `linux/${simulation.architecture}` },
    ];
  }
  const socket = request.socket as TLSSocket;
  if (!socket.authorized) {
    return socket.getPeerX509Certificate()
      ? failure(401, 'Unauthorized', 'Unauthorized')
      : failure(403, 'Forbidden', `forbidden: User "system:anonymous" cannot get path "${path}"`, {});
  }
  const types = typesOf(simulation);
  const [, prefix, namespace, plural, name, part] =
    /^(\/api\/v1|\/apis\/[^/]+\/[^/]+)(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+)(?:\/([^/]+))?)?$/.exec(path) ??
    [];
  const type = types.find(
    (each) =>
      pathOf(each.groupVersion) === prefix && each.plural === plural && (!part || part === each.subresource?.name),
  );
  if (request.method === 'PUT' && type && name && part) {
    const refusal = await replace(type, name, request, type.list(cluster, simulation));
    if (refusal) return refusal;
  } else if (request.method !== 'GET' || ['true', '1'].includes(new URLSearchParams(query).get('watch') ?? '')) {
    return failure(405, 'MethodNotAllowed', 'the simulated cluster allows only get, list and the approval of requests');
  }
  const document = discover(types, path);
  if (document) return [200, document];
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
    return { apiVersion, kind, metadata: { creationTimestamp: backDated(cluster), ...metadata }, ...rest };
  });
  return [200, (name && items[0]) || { apiVersion, kind: `${kind}List`, metadata: {}, items }];
}

async function replace(
  type: ResourceType,
  name: string,
  request: IncomingMessage,
  objects: KubeObject[],
): Promise<Answer | undefined> {
  if (!objects.some(({ metadata }) => metadata.name === name)) return notFound(type, name);
  if (!(request.headers['content-type'] ?? 'application/json').startsWith('application/json')) {
    return failure(415, 'UnsupportedMediaType', 'the body of the request was in an unknown format');
  }
  try {
    type.subresource?.put(name, await json(request));
    return undefined;
  } catch (error) {
    return error instanceof ApiError
      ? failure(error.code, error.reason, error.message)
      : failure(400, 'BadRequest', messageOf(error));
  }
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
