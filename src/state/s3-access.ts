import { ExitCode, InstallerError } from '../errors.js';

/** A place in an S3 store, and the way in. */
export interface S3Access {
  url: string;
  bucket: string;
  /** Empty, or ending in a slash. */
  prefix: string;
  /** Without one, the store is Amazon's. */
  endpoint: string | undefined;
  region: string;
  credentials: { accessKeyId: string; secretAccessKey: string; sessionToken?: string | undefined };
}

export function parseStateUrl(text: string): Pick<S3Access, 'url' | 'bucket' | 'prefix'> {
  const [, bucket, path = ''] = /^s3:\/\/([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])((?:\/\w[\w.=@+-]*)*)\/?$/.exec(text) ?? [];
  if (bucket) return { url: `s3://${bucket}${path}`, bucket, prefix: path && `${path.slice(1)}/` };
  // The text is not repeated, as it may hold a key.
  throw new InstallerError(ExitCode.config, '--state must have the form s3://bucket/prefix.', {
    next: 'Use letters, digits and _ . = @ + - in the prefix. The endpoint and the keys go in AWS_* variables.',
  });
}

/** From the variables alone: a search for credentials would end at a metadata service. */
export function s3Access(url: string, env: NodeJS.ProcessEnv): S3Access {
  const place = parseStateUrl(url);
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (!accessKeyId || !secretAccessKey) {
    throw new InstallerError(ExitCode.config, `${place.url} needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.`, {
      next: 'Set both. On IBM Cloud Object Storage they are the HMAC keys of a service credential.',
    });
  }
  return {
    ...place,
    endpoint: endpointIn(env),
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1',
    credentials: { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN || undefined },
  };
}

function endpointIn(env: NodeJS.ProcessEnv): string | undefined {
  const name = ['AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL'].find((candidate) => env[candidate]);
  if (!name) return undefined;
  const url = URL.parse(env[name] ?? '');
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url.href.replace(/\/$/, '');
  throw new InstallerError(ExitCode.config, `${name} must be an http or https URL with no user or password.`, {
    next: 'Give one such as https://s3.us-south.cloud-object-storage.appdomain.cloud.',
  });
}
