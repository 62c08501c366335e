import { parseDocument } from 'yaml';
import * as z from 'zod';
import { ExitCode, InstallerError } from '../errors.js';

const pem = z.string().transform((data) => Buffer.from(data, 'base64').toString());
const caKey = 'certificate-authority-data';

const clusterSchema = z.object({ server: z.url({ protocol: /^https$/ }), [caKey]: pem.default('') });
const userSchema = z.object({ 'client-certificate-data': pem, 'client-key-data': pem });
const schema = z.object({
  clusters: z.array(z.object({ name: z.string(), cluster: clusterSchema })),
  users: z.array(z.object({ name: z.string(), user: z.unknown() })),
  contexts: z.array(z.object({ name: z.string(), context: z.object({ cluster: z.string(), user: z.string() }) })),
  'current-context': z.string(),
});

function unusable(problem: string): InstallerError {
  return new InstallerError(ExitCode.other, `The kubeconfig cannot be used: ${problem}`, {
    next: 'Restore auth/kubeconfig as openshift-install wrote it',
  });
}

// The parsers' own messages are left out, as they can quote the private key.
function read(text: string) {
  const document = parseDocument(text);
  if (document.errors.length > 0) throw unusable('it is not valid YAML');
  const { data, error } = schema.safeParse(document.toJS());
  if (error) throw unusable(`${error.issues[0]?.path.join('.') || 'its content'} is missing or wrong`);
  return { document, config: data };
}

export interface Login {
  server: string;
  tls: { ca: string; cert: string; key: string };
}

export function loginIn(kubeconfig: string): Login {
  const { config } = read(kubeconfig);
  // `oc login` adds a context with a token that expires and makes it current. The admin certificate stays good.
  const isCurrent = (name: string): number => Number(name === config['current-context']);
  for (const { context } of config.contexts.toSorted((a, b) => isCurrent(b.name) - isCurrent(a.name))) {
    const cluster = config.clusters.find(({ name }) => name === context.cluster)?.cluster;
    const user = userSchema.safeParse(config.users.find(({ name }) => name === context.user)?.user).data;
    if (!cluster || !user) continue;
    const tls = { ca: cluster[caKey], cert: user['client-certificate-data'], key: user['client-key-data'] };
    return { server: cluster.server.replace(/\/$/, ''), tls };
  }
  throw unusable('no context has a cluster and a client certificate');
}

/** The kubeconfig with `bundle` in front of each cluster's authorities, or nothing if they all have it. */
export function withAuthority(kubeconfig: string, bundle: string): string | undefined {
  const { document, config } = read(kubeconfig);
  const added = bundle.trim();
  const lacking = [...config.clusters.entries()].filter(([, { cluster }]) => !cluster[caKey].includes(added));
  for (const [index, { cluster }] of lacking) {
    document.setIn(
      ['clusters', index, 'cluster', caKey],
      Buffer.from(`${added}\n${cluster[caKey]}`).toString('base64'),
    );
  }
  return lacking.length > 0 ? document.toString({ lineWidth: 0 }) : undefined;
}
