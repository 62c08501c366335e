import 'reflect-metadata';
import { Pkcs10CertificateRequest, SubjectAlternativeNameExtension } from '@peculiar/x509';
import * as z from 'zod';

/** Loose, because an approval sends the whole object back. */
export const csrSchema = z.looseObject({
  metadata: z.looseObject({ name: z.string() }),
  spec: z.looseObject({
    request: z.string(),
    signerName: z.string(),
    username: z.string().default(''),
    groups: z.array(z.string()).default([]),
    usages: z.array(z.string()).default([]),
  }),
  status: z
    .looseObject({
      conditions: z.array(z.looseObject({ type: z.string() })).nullish(),
      certificate: z.string().nullish(),
    })
    .nullish(),
});
export type Csr = z.output<typeof csrSchema>;

export interface NodeIdentity {
  name: string;
  address: string;
}

/** `node` is the expected node that the request is about, if any. With no `refusal`, it may be approved. */
export type Verdict = { node: string; refusal?: undefined } | { node?: string; refusal: string };

export const signers = {
  client: 'kubernetes.io/kube-apiserver-client-kubelet',
  serving: 'kubernetes.io/kubelet-serving',
};

export const userOf = (node: string): string => `system:node:${node}`;

const bootstrapper = {
  username: 'system:serviceaccount:openshift-machine-config-operator:node-bootstrapper',
  groups: [
    'system:serviceaccounts:openshift-machine-config-operator',
    'system:serviceaccounts',
    'system:authenticated',
  ],
};

const extensionRequest = '1.2.840.113549.1.9.14';
const subjectAltName = '2.5.29.17';

const same = (some: string[], others: string[]): boolean =>
  some.length === others.length && others.every((item) => some.includes(item));

/** A kubelet with an RSA key asks for key encipherment too. */
const isOnlyFor = (purpose: string, { usages }: Csr['spec']): boolean =>
  same(usages, ['digital signature', purpose]) || same(usages, ['digital signature', 'key encipherment', purpose]);

interface Content {
  commonNames: string[];
  organizations: string[];
  altNames: { type: string; value: string }[];
}

/** The API server has checked the signature. Names of kinds that the library skips are not signed either. */
function contentOf({ spec }: Csr): Content | undefined {
  try {
    const request = new Pkcs10CertificateRequest(Buffer.from(spec.request, 'base64').toString());
    // The library reads the first list of extensions, and the signer reads them all.
    if (request.getAttributes(extensionRequest).length > 1) return undefined;
    return {
      commonNames: request.subjectName.getField('CN'),
      organizations: request.subjectName.getField('O'),
      altNames: request
        .getExtensions(subjectAltName)
        .flatMap(({ rawData }) => new SubjectAlternativeNameExtension(rawData).names.toJSON()),
    };
  } catch {
    return undefined;
  }
}

function clientRefusal({ spec }: Csr, { altNames }: Content, hasJoined: boolean): string | undefined {
  if (spec.username !== bootstrapper.username || !same(spec.groups, bootstrapper.groups)) {
    return 'it does not come from the node-bootstrapper service account';
  }
  if (!isOnlyFor('client auth', spec)) return "its usages are not those of a kubelet's client certificate";
  if (altNames.length > 0) return 'a client certificate has no alternative names';
  // Every machine can act as the bootstrapper, and must not take the name of another.
  return hasJoined ? 'that node has already joined' : undefined;
}

function servingRefusal({ spec }: Csr, { altNames }: Content, { name, address }: NodeIdentity): string | undefined {
  const inGroups = ['system:nodes', 'system:authenticated'].every((group) => spec.groups.includes(group));
  if (spec.username !== userOf(name) || !inGroups) return 'it does not come from that node';
  if (!isOnlyFor('server auth', spec)) return "its usages are not those of a kubelet's serving certificate";
  if (altNames.length === 0) return 'it names no host';
  const foreign = altNames.find(({ type, value }) =>
    type === 'ip' ? value !== address : type !== 'dns' || value.toLowerCase() !== name,
  );
  return foreign && `it names ${JSON.stringify(foreign.value)}, and the node has only ${name} and ${address}`;
}

/** The rules of OpenShift's machine approver, with the expected nodes in place of its Machines. */
export function judge(csr: Csr, expected: readonly NodeIdentity[], joined: ReadonlySet<string>): Verdict {
  const { signerName } = csr.spec;
  if (!Object.values(signers).includes(signerName)) return { refusal: "it is not for a kubelet's certificate" };
  const content = contentOf(csr);
  if (!content) return { refusal: 'its request cannot be read' };
  const node = expected.find(({ name }) => same(content.commonNames, [userOf(name)]));
  if (!node) return { refusal: `${JSON.stringify(content.commonNames.join(', '))} is not an expected node` };
  if (!same(content.organizations, ['system:nodes'])) {
    return { node: node.name, refusal: 'its organization is not system:nodes alone' };
  }
  const refusal =
    signerName === signers.client
      ? clientRefusal(csr, content, joined.has(node.name))
      : servingRefusal(csr, content, node);
  return refusal === undefined ? { node: node.name } : { node: node.name, refusal };
}
