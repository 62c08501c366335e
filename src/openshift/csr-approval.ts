import * as z from 'zod';
import { listed, messageOf } from '../errors.js';
import { minutes, NotYet, type Pace, seconds } from '../wait.js';
import { conditionOf, type Look, stated, withStatus } from './conditions.js';
import { type Csr, csrSchema, judge, type NodeIdentity, signers, userOf } from './csr-rules.js';
import type { Kube } from './kube.js';
import { install, waitFor } from './waits.js';

export interface ExpectedNode extends NodeIdentity {
  /** Otherwise it is not missed if it never joins, and need not be Ready: the cluster may have replaced it. */
  required: boolean;
}

type Say = (level: 'debug' | 'info' | 'warn', message: string) => void;

const csrsPath = '/apis/certificates.k8s.io/v1/certificatesigningrequests';
const csrList = z.object({ items: z.array(csrSchema) });
const nodeSchema = withStatus.extend({ metadata: z.object({ name: z.string(), creationTimestamp: z.string() }) });
const nodeList = z.object({ items: z.array(nodeSchema) });
type Node = z.output<typeof nodeSchema>;

/** Kubernetes deletes a request this long after its approval. */
const issuedKeptMs = minutes(60);
/** Shorter than the wait for the cluster, so that a missing node is named before what it causes. */
const limitMs = minutes(30);

/** By node, and then by signer, what holds up its latest request. */
type Holdups = Map<string, Record<string, { text: string; refused: boolean }>>;

const hasCondition = ({ status }: Csr, ...types: string[]): boolean =>
  Boolean(status?.conditions?.some(({ type }) => types.includes(type)));

const kindOf = ({ spec }: Csr): string => (spec.signerName === signers.client ? 'client' : 'serving');

/** Renewals and the certificates of pods have approvers in the cluster. */
const isForOthers = ({ spec }: Csr): boolean =>
  spec.signerName === signers.client ? spec.username.startsWith(userOf('')) : spec.signerName !== signers.serving;

async function approve(kube: Kube, csr: Csr, signal: AbortSignal | undefined): Promise<boolean> {
  const approved = { type: 'Approved', status: 'True', reason: 'InstallerApprove', message: 'The node is expected.' };
  const object = {
    ...csr,
    apiVersion: 'certificates.k8s.io/v1',
    kind: 'CertificateSigningRequest',
    status: { ...csr.status, conditions: [...(csr.status?.conditions ?? []), approved] },
  };
  const path = `${csrsPath}/${encodeURIComponent(csr.metadata.name)}/approval`;
  return Boolean(await kube.put(path, object, z.object({}), signal));
}

function lackOf(expected: ExpectedNode, node: Node | undefined, csrs: Csr[], holdups: Holdups): string | undefined {
  const held = holdups.get(expected.name);
  if (!node) {
    if (!expected.required) return undefined;
    return `has not joined (${held?.[signers.client]?.text ?? `no request from ${expected.address} is pending`})`;
  }
  const serving = held?.[signers.serving];
  const issued = csrs.some(
    ({ spec, status }) =>
      spec.signerName === signers.serving && spec.username === userOf(expected.name) && status?.certificate,
  );
  // A kubelet that has no certificate keeps asking for one.
  const servesSinceLong =
    Date.now() - Date.parse(node.metadata.creationTimestamp) > issuedKeptMs && (serving?.refused ?? true);
  if (!issued && !servesSinceLong) return `has no serving certificate (${serving?.text ?? 'it has not asked for one'})`;
  const ready = conditionOf(node, 'Ready');
  if (!expected.required || ready?.status === 'True') return undefined;
  return `is not Ready${ready ? ` (${stated(ready)})` : ''}`;
}

/**
 * Approves the requests of the expected nodes, and no others, until each is Ready and has a serving certificate.
 * Nothing in the cluster does that for a node without a Machine, once the bootstrap machine has stopped.
 */
export async function admitNodes(kube: Kube, expected: readonly ExpectedNode[], pace: Pace, say: Say): Promise<void> {
  const named = new Set<string>();

  async function handle(csr: Csr, joined: Set<string>, holdups: Holdups, signal?: AbortSignal): Promise<void> {
    const { name } = csr.metadata;
    const { node, refusal } = judge(csr, expected, joined);
    const hold = (text: string, refused = false): void => {
      if (!node || (refused && holdups.get(node)?.[csr.spec.signerName]?.refused === false)) return;
      holdups.set(node, { ...holdups.get(node), [csr.spec.signerName]: { text: `${name} ${text}`, refused } });
    };
    if (hasCondition(csr, 'Denied', 'Failed')) return hold('was denied, or could not be signed', true);
    if (hasCondition(csr, 'Approved'))
      return hold(csr.status?.certificate ? 'is signed' : 'is approved, and not signed yet');
    if (refusal !== undefined) {
      const message = `Left the certificate request ${name} of ${JSON.stringify(csr.spec.username)} pending: ${refusal}.`;
      if (!named.has(name)) say(isForOthers(csr) ? 'debug' : 'warn', message);
      named.add(name);
      return hold(`is left pending: ${refusal}`, true);
    }
    try {
      if (await approve(kube, csr, signal))
        say('info', `Approved the ${kindOf(csr)} certificate of ${node} (${name}).`);
      hold('is approved, and not signed yet');
    } catch (error) {
      signal?.throwIfAborted();
      // A conflict means that another approver was faster. The next look tells.
      hold(`could not be approved: ${messageOf(error)}`);
    }
  }

  const look: Look<true> = async (_kube, signal) => {
    const csrs = (await kube.get(csrsPath, csrList, signal))?.items ?? [];
    // Read second, so that no request is judged by an older list of nodes.
    const nodes = await kube.get('/api/v1/nodes', nodeList, signal);
    if (!nodes) throw new Error('GET /api/v1/nodes: HTTP 404');
    const joined = new Map(nodes.items.map((node) => [node.metadata.name, node]));
    const holdups: Holdups = new Map();
    const names = new Set(joined.keys());
    for (const csr of csrs) await handle(csr, names, holdups, signal);
    const lacks = expected.flatMap((node) => {
      const lack = lackOf(node, joined.get(node.name), csrs, holdups);
      return lack ? [`${node.name} ${lack}`] : [];
    });
    if (lacks.length === 0) return true;
    return new NotYet(listed(`${lacks.length} of ${expected.length} nodes to be ready:`, lacks));
  };

  // Progress gets one line, and a time-out the whole list.
  const waitingFor = (what: string): void => pace.waitingFor(what.replace(/:\n.*/s, ''));
  await waitFor(kube, { ...pace, waitingFor }, { ...install, look, everyMs: seconds(5), limitMs });
}
