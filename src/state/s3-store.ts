import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  PutObjectCommand,
  paginateListObjectsV2,
  S3Client,
  type S3ServiceException,
} from '@aws-sdk/client-s3';
import { ExitCode, InstallerError } from '../errors.js';
import { httpsAgentFor } from '../proxy.js';
import { seconds } from '../wait.js';
import type { S3Access } from './s3-access.js';
import { probeFolder, type Store } from './store.js';

type Failure = Partial<S3ServiceException> & NodeJS.ErrnoException;

const statusOf = (error: unknown): number | undefined => (error as Failure).$metadata?.httpStatusCode;
const conflictPausesMs = [100, 300, 1000, 3000];

/** A store below a prefix of an S3 bucket, an object per key. Its calls ignore Ctrl-C, so that locks are released. */
export class S3Store implements Store {
  readonly location: string;
  readonly shared = true;
  private readonly client: S3Client;

  constructor(private readonly access: S3Access) {
    const { url, endpoint, region, credentials } = access;
    this.location = url;
    // Terraform takes the same way to the store.
    const httpsAgent = httpsAgentFor(process.env, endpoint ?? `https://s3.${region}.amazonaws.com`);
    this.client = new S3Client({
      ...{ endpoint, region, credentials },
      forcePathStyle: endpoint !== undefined,
      ignoreConfiguredEndpointUrls: true,
      // The `auto` mode, which a profile may set, asks the metadata service.
      defaultsMode: 'standard',
      // Few stores but Amazon's take the newer checksums.
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
      maxAttempts: 5,
      requestHandler: { httpsAgent, connectionTimeout: seconds(10), socketTimeout: seconds(60) },
    });
  }

  async read(key: string): Promise<Buffer | undefined> {
    try {
      const { Body } = await this.client.send(new GetObjectCommand(this.object(key)));
      return Buffer.from((await Body?.transformToByteArray()) ?? []);
    } catch (error) {
      if ((error as Failure).name === 'NoSuchKey') return undefined;
      return this.fail('read', key, error);
    }
  }

  async write(key: string, content: Buffer | string): Promise<void> {
    await this.client
      .send(new PutObjectCommand({ ...this.object(key), Body: Buffer.from(content) }))
      .catch((error) => this.fail('write', key, error));
  }

  async create(key: string, content: Buffer | string, pausesMs = conflictPausesMs): Promise<boolean> {
    try {
      await this.client.send(
        new PutObjectCommand({ ...this.object(key), Body: Buffer.from(content), IfNoneMatch: '*' }),
      );
      return true;
    } catch (error) {
      const [pauseMs, ...later] = pausesMs;
      if (statusOf(error) === 501) throw this.unconditional();
      // 409 is for two such writes at the same moment, of which neither need have won.
      if (statusOf(error) === 409 && pauseMs) return sleep(pauseMs).then(() => this.create(key, content, later));
      if (statusOf(error) !== 412) return this.fail('write', key, error);
      // After a lost reply, what is in the way may be our own first attempt.
      const wasRepeated = ((error as Failure).$metadata?.attempts ?? 1) > 1;
      return wasRepeated && (await this.read(key))?.equals(Buffer.from(content)) === true;
    }
  }

  async remove(key: string): Promise<void> {
    await this.client.send(new DeleteObjectCommand(this.object(key))).catch((error) => this.fail('delete', key, error));
  }

  async list(folder: string): Promise<string[]> {
    const { Bucket, Key: Prefix } = this.object(folder && `${folder}/`);
    const keys: string[] = [];
    try {
      for await (const { Contents = [] } of paginateListObjectsV2({ client: this.client }, { Bucket, Prefix }))
        keys.push(...Contents.map(({ Key = '' }) => Key.slice(this.access.prefix.length)));
    } catch (error) {
      this.fail('list', folder, error);
    }
    // Some tools show a folder by an empty object.
    return keys.filter((key) => key && !key.endsWith('/')).sort();
  }

  /** Terraform takes the keys from its environment, as we do. */
  backend(key: string): Record<string, unknown> {
    const { bucket, prefix, region, endpoint } = this.access;
    return {
      s3: {
        ...{ bucket, region },
        key: prefix + key,
        // Terraform lists this, and the keys may be good for our prefix alone.
        workspace_key_prefix: `${prefix}workspaces`,
        use_lockfile: true,
        skip_credentials_validation: true,
        skip_metadata_api_check: true,
        skip_region_validation: true,
        skip_requesting_account_id: true,
        ...(endpoint && { endpoints: { s3: endpoint }, use_path_style: true, skip_s3_checksum: true }),
      },
    };
  }

  /** Some stores take `If-None-Match` and overwrite anyway. On those, every run would get every lock. */
  async requireConditionalWrites(): Promise<void> {
    const key = `${probeFolder}/${randomUUID()}`;
    const honoured = (await this.create(key, 'first')) && !(await this.create(key, 'second'));
    await this.remove(key);
    if (!honoured) throw this.unconditional();
  }

  private object(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.access.bucket, Key: this.access.prefix + key };
  }

  private unconditional(): InstallerError {
    const message = `${this.location} does not honour conditional writes (If-None-Match), so its locks would not hold.`;
    return new InstallerError(ExitCode.config, message, { next: 'Use a store that does, or leave --state out.' });
  }

  private fail(verb: string, key: string, cause: unknown): never {
    const { name, message, code } = cause as Failure;
    const { bucket, endpoint = 'Amazon S3' } = this.access;
    const status = statusOf(cause);
    const reason = status ? `${status} ${name}: ${message}` : message || code;
    const advice: Record<number, string> = {
      403: 'Check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION. The keys must read, write, list and delete there.',
      404: `Create the bucket ${bucket}, or correct --state.`,
    };
    throw new InstallerError(ExitCode.other, `Cannot ${verb} ${this.location}/${key} at ${endpoint}: ${reason}`, {
      next: advice[status ?? 0] ?? 'Check AWS_ENDPOINT_URL_S3 and AWS_REGION, and run the same command again.',
      cause,
    });
  }
}
