import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { ExitCode, InstallerError } from '../errors.js';
import { parseJson, toJson } from '../json.js';
import { readJson } from './read-json.js';
import { removeFolder, type Store } from './store.js';

const formatVersion = 1;
export const identityKey = 'identity.json';

const identitySchema = z.object({
  format: z.literal(formatVersion),
  infraId: z.string().min(1),
  createdAt: z.string(),
  /** The release of the openshift-install that made the manifests. */
  release: z.string(),
});
export type Identity = z.infer<typeof identitySchema>;

const anyIdentitySchema = identitySchema.or(z.object({ format: z.number().gt(formatVersion) }));

const stepRecordSchema = z.object({
  /** `started` stays behind when a step fails or is killed. */
  status: z.enum(['started', 'done']),
  /** The step's stage was made by someone else, who gave us these outputs. */
  external: z.boolean().optional(),
  /** Secret ones as hashes. */
  inputs: z.record(z.string(), z.unknown()).optional(),
  outputs: z.record(z.string(), z.unknown()).optional(),
  /** By resource address, the arguments whose changes Terraform is told to ignore. */
  fixedArguments: z.record(z.string(), z.record(z.string(), z.string())).optional(),
  /** The tags that we have put on the stack's resources, so that we remove no others. */
  tags: z.array(z.string()).optional(),
});
export type StepRecord = z.infer<typeof stepRecordSchema>;

export const markers = [
  'staged',
  'restarting-bootstrap',
  'bootstrap-complete',
  'handed-over',
  'bootstrap-destroyed',
  'install-complete',
  'control-plane-destroyed',
  'destroying',
] as const;
export type Marker = (typeof markers)[number];

/** What we know about one cluster, over any store. docs/state.md has the layout. */
export class ClusterState {
  constructor(readonly store: Store) {}

  async identity(): Promise<Identity | undefined> {
    const identity = await readJson(this.store, identityKey, anyIdentitySchema);
    if (!identity || 'infraId' in identity) return identity;
    const message = `${this.store.location} has format ${identity.format}, and this installer reads up to ${formatVersion}.`;
    throw new InstallerError(ExitCode.other, message, { next: 'Use a newer installer.' });
  }

  async requireIdentity(): Promise<Identity> {
    const identity = await this.identity();
    if (identity) return identity;
    throw new InstallerError(ExitCode.other, `${this.store.location} holds no cluster.`, {
      next: 'Check --dir and --state, or run `installer create cluster`.',
    });
  }

  async createIdentity(fields: Pick<Identity, 'infraId' | 'release'>): Promise<void> {
    const identity: Identity = { format: formatVersion, ...fields, createdAt: new Date().toISOString() };
    if (!(await this.store.create(identityKey, toJson(identity)))) {
      throw new InstallerError(ExitCode.other, `${this.store.location} already holds a cluster.`);
    }
  }

  async has(marker: Marker): Promise<boolean> {
    return (await this.store.read(`markers/${marker}`)) !== undefined;
  }

  async mark(marker: Marker): Promise<void> {
    await this.store.create(`markers/${marker}`, `${new Date().toISOString()}\n`);
  }

  /** For work that is over, or that turned out to change nothing. */
  async unmark(marker: Marker): Promise<void> {
    await this.store.remove(`markers/${marker}`);
  }

  /** A damaged record counts as none: its step runs again and finds what exists. */
  async record(step: string): Promise<StepRecord | undefined> {
    return parseJson((await this.store.read(`steps/${step}.json`)) ?? '', stepRecordSchema);
  }

  async saveRecord(step: string, record: StepRecord): Promise<void> {
    const content = toJson(record);
    if (isDeepStrictEqual(await this.record(step), JSON.parse(content))) return;
    await this.store.write(`steps/${step}.json`, content);
  }

  terraformStateKey(stack: string): string {
    return `stacks/${stack}/terraform.tfstate`;
  }

  /** Where Terraform's S3 backend keeps its own lock. */
  terraformLockKey(stack: string): string {
    return `${this.terraformStateKey(stack)}.tflock`;
  }

  /** Removes a step's record, and its Terraform state with every backup. */
  async forget(step: string): Promise<void> {
    await removeFolder(this.store, `stacks/${step}`);
    await this.store.remove(`steps/${step}.json`);
  }

  /** Makes room for a new cluster. If this is cut short, the `destroying` marker is still there. */
  async clear(): Promise<void> {
    for (const folder of ['stacks', 'steps', 'assets']) await removeFolder(this.store, folder);
    await this.store.remove(identityKey);
    for (const marker of markers) await this.unmark(marker);
  }
}
