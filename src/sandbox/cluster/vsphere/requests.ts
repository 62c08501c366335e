import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Row } from '../../account/model.js';
import type { Table } from '../../account/store.js';
import { base64 } from '../../openshift-install/assets.js';
import { newRequest } from '../../openshift-install/certificates.js';
import { randomLetters } from '../../openshift-install/random.js';
import { ApiError, type ResourceType } from '../api/objects.js';

const condition = z.looseObject({ type: z.string(), status: z.string() });
const approval = z.object({
  apiVersion: z.literal('certificates.k8s.io/v1').optional(),
  kind: z.literal('CertificateSigningRequest').optional(),
  metadata: z.object({ name: z.string(), resourceVersion: z.string().optional() }),
  status: z.object({ conditions: z.array(condition).default([]) }).prefault({}),
});

/** A CertificateSigningRequest. `id` is its name. */
export interface SigningRequest extends Row {
  clusterId: string;
  /** The machine that filed it. Undefined for an impostor's. */
  machineId: string | undefined;
  purpose: 'client' | 'serving';
  uid: string;
  createdAt: string;
  version: number;
  spec: { request: string; signerName: string; usages: string[]; username: string; groups: string[] };
  conditions: z.infer<typeof condition>[];
  certificate?: string;
}

const operator = 'openshift-machine-config-operator';

export const isApproved = ({ conditions }: Pick<SigningRequest, 'conditions'>): boolean =>
  conditions.some(({ type }) => type === 'Approved');

/** As a kubelet files it: first with the bootstrapper's token, and then as the node. */
export async function kubeletRequest(
  origin: Pick<SigningRequest, 'clusterId' | 'machineId' | 'purpose'>,
  { name, address }: { name: string; address: string },
): Promise<SigningRequest> {
  const subject = `O=system:nodes, CN=system:node:${name}`;
  const spec =
    origin.purpose === 'client'
      ? {
          request: base64(await newRequest(subject, [])),
          signerName: 'kubernetes.io/kube-apiserver-client-kubelet',
          usages: ['digital signature', 'client auth'],
          username: `system:serviceaccount:${operator}:node-bootstrapper`,
          groups: ['system:serviceaccounts', `system:serviceaccounts:${operator}`, 'system:authenticated'],
        }
      : {
          request: base64(
            await newRequest(subject, [
              { type: 'dns', value: name },
              { type: 'ip', value: address },
            ]),
          ),
          signerName: 'kubernetes.io/kubelet-serving',
          usages: ['digital signature', 'server auth'],
          username: `system:node:${name}`,
          groups: ['system:nodes', 'system:authenticated'],
        };
  const createdAt = new Date().toISOString().replace(/\.\d+/, '');
  return { ...origin, id: `csr-${randomLetters(5)}`, uid: randomUUID(), createdAt, version: 1, spec, conditions: [] };
}

export function requestResource(requests: Table<SigningRequest>): ResourceType {
  return {
    groupVersion: 'certificates.k8s.io/v1',
    plural: 'certificatesigningrequests',
    kind: 'CertificateSigningRequest',
    namespaced: false,
    shortNames: ['csr'],
    columns: ['SignerName', 'Requestor', 'Condition'],
    list: (cluster) =>
      requests
        .where({ clusterId: cluster.id })
        .map(({ id, uid, version, createdAt, spec, conditions, certificate }) => ({
          metadata: { name: id, uid, resourceVersion: String(version), creationTimestamp: createdAt },
          spec,
          status: conditions.length > 0 ? { conditions, certificate } : {},
          cells: [
            spec.signerName,
            spec.username,
            [...conditions.map(({ type }) => type), ...(certificate ? ['Issued'] : [])].join(',') || 'Pending',
          ],
        })),
    subresource: { name: 'approval', put: (name, body) => decide(requests, name, body) },
  };
}

/** Only the conditions are taken from the body. */
function decide(requests: Table<SigningRequest>, name: string, body: unknown): void {
  const { metadata, status } = approval.parse(body);
  const { version = 0, conditions: earlier = [] } = requests.get(name) ?? {};
  if (metadata.name !== name) {
    throw new ApiError(
      400,
      'BadRequest',
      `the name of the object (${metadata.name}) does not match the name on the URL (${name})`,
    );
  }
  if (metadata.resourceVersion && metadata.resourceVersion !== String(version)) {
    const resource = `certificatesigningrequests.certificates.k8s.io "${name}"`;
    throw new ApiError(409, 'Conflict', `Operation cannot be fulfilled on ${resource}: the object has been modified`);
  }
  const types = status.conditions.map(({ type }) => type);
  const [, problem] =
    (
      [
        [status.conditions.some((each) => each.status !== 'True'), 'Unsupported value: supported values: "True"'],
        [new Set(types).size < types.length, 'Duplicate value'],
        [
          types.includes('Approved') && types.includes('Denied'),
          'Approved and Denied conditions are mutually exclusive',
        ],
        [earlier.some(({ type }) => !types.includes(type)), 'Forbidden: updates may not remove a condition'],
      ] as const
    ).find(([broken]) => broken) ?? [];
  if (problem)
    throw new ApiError(422, 'Invalid', `CertificateSigningRequest "${name}" is invalid: status.conditions: ${problem}`);
  requests.update(name, { conditions: status.conditions, version: version + 1 });
}
