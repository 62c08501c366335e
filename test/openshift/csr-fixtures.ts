import 'reflect-metadata';
import { Pkcs10CertificateRequestGenerator, SubjectAlternativeNameExtension } from '@peculiar/x509';
import { base64 } from './kube-fixtures.ts';

const signingAlgorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const keys = await crypto.subtle.generateKey(signingAlgorithm, false, ['sign', 'verify']);

async function request(name, altNames) {
  const extensions = altNames.length > 0 ? [new SubjectAlternativeNameExtension(altNames)] : [];
  const made = await Pkcs10CertificateRequestGenerator.create({ name, keys, signingAlgorithm, extensions });
  return base64(made.toString('pem'));
}

const subjectOf = ({ name }) => `O=system:nodes, CN=system:node:${name}`;

/** What a kubelet first asks for. */
export const clientSpec = async (node, { subject = subjectOf(node), altNames = [], ...changes } = {}) => ({
  signerName: 'kubernetes.io/kube-apiserver-client-kubelet',
  username: 'system:serviceaccount:openshift-machine-config-operator:node-bootstrapper',
  groups: [
    'system:serviceaccounts',
    'system:serviceaccounts:openshift-machine-config-operator',
    'system:authenticated',
  ],
  usages: ['digital signature', 'client auth'],
  request: await request(subject, altNames),
  ...changes,
});

export const namesOf = ({ name, address }) => [
  { type: 'dns', value: name },
  { type: 'ip', value: address },
];

/** What it asks for once it has joined. */
export const servingSpec = async (node, { subject = subjectOf(node), altNames = namesOf(node), ...changes } = {}) => ({
  signerName: 'kubernetes.io/kubelet-serving',
  username: `system:node:${node.name}`,
  groups: ['system:nodes', 'system:authenticated'],
  usages: ['digital signature', 'server auth'],
  request: await request(subject, altNames),
  ...changes,
});
