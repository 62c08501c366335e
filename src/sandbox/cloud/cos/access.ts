import { Hash } from '@smithy/core/serde';
import { SignatureV4 } from '@smithy/signature-v4';
import type { Bucket } from '../../account/model.js';
import { type Call, refuse } from '../http.js';
import { authorize, instanceTarget } from '../iam/access.js';
import type { Action } from '../iam/roles.js';
import { authenticate, iamIdOfResourceKey } from '../iam/tokens.js';

const hourMs = 3_600_000;
const allowedSkewMs = hourMs / 4;

/** `presign` refuses more than AWS's seven days, which COS allows; so this signs the query as it came. */
class Verifier extends SignatureV4 {
  signatureOf(
    request: Parameters<Verifier['createCanonicalRequest']>[0],
    date: string,
    scope: string,
  ): Promise<string> {
    const canonical = this.createCanonicalRequest(request, request.headers, 'UNSIGNED-PAYLOAD');
    return this.createStringToSign(date, scope, canonical, 'AWS4-HMAC-SHA256').then((text) =>
      this.sign(text, { signingDate: dateOf(date) }),
    );
  }
}

const dateOf = (compact: string): Date =>
  new Date(compact.replace(/^(\d{4})(\d\d)(\d\dT\d\d)(\d\d)(\d\dZ)$/, '$1-$2-$3:$4:$5'));

/** Sets the caller to the resource key that signed the URL. */
async function verifyPresigned(c: Call): Promise<void> {
  const { tables, faultFile } = c.var.account;
  const { 'X-Amz-Signature': signature, ...query } = Object.fromEntries(new URL(c.req.url).searchParams);
  const { 'X-Amz-Date': date = '', 'X-Amz-Credential': credential = '', 'X-Amz-SignedHeaders': signed = '' } = query;
  const [accessKeyId, ...scope] = credential.split('/');
  const signedAt = dateOf(date).getTime();
  const expiresAt = signedAt + Number(query['X-Amz-Expires']) * 1000;
  const names = signed.split(';').sort();
  if (Number.isNaN(expiresAt) || !names.includes('host'))
    refuse(400, 'AuthorizationQueryParametersError', 'The query is not a complete signature');

  const key = tables.resourceKeys.all().find(({ hmac }) => hmac && hmac.accessKeyId === accessKeyId);
  if (!key?.hmac)
    refuse(403, 'InvalidAccessKeyId', 'The AWS Access Key ID you provided does not exist in our records.');
  const verifier = new Verifier({
    credentials: key.hmac,
    region: scope[1] ?? '',
    service: 's3',
    sha256: Hash.bind(null, 'sha256'),
    uriEscapePath: false,
  });
  const { protocol, hostname, pathname: path } = new URL(c.req.url);
  const headers = Object.fromEntries(names.map((name) => [name, c.req.header(name) ?? '']));
  if (
    signature !==
    (await verifier.signatureOf(
      { method: c.req.method, protocol, hostname, path, query, headers },
      date,
      scope.join('/'),
    ))
  ) {
    refuse(
      403,
      'SignatureDoesNotMatch',
      'The request signature we calculated does not match the signature you provided.',
    );
  }
  if (signedAt > Date.now() + allowedSkewMs) refuse(403, 'AccessDenied', 'Request is not yet valid');
  if (Date.now() + faultFile.last.ageUrlsHours * hourMs > expiresAt) refuse(403, 'AccessDenied', 'Request has expired');
  c.set('caller', iamIdOfResourceKey(key.id));
}

/** Sets the caller from a presigned URL or a bearer token. */
export async function identify(c: Call): Promise<void> {
  if (c.req.query('X-Amz-Signature') !== undefined) return verifyPresigned(c);
  const header = c.req.header('authorization') ?? refuse(403, 'AccessDenied', 'Access Denied');
  if (header.startsWith('AWS')) refuse(501, 'NotImplemented', 'The sandbox takes HMAC keys in presigned URLs only');
  authenticate(c);
}

/** The bucket of the path, if the caller may act on it. */
export function bucketOf(c: Call, action: Action): Bucket {
  const { buckets, instances } = c.var.account.tables;
  const bucket = buckets.get(c.req.param('bucket') ?? '');
  const instance = bucket && instances.get(bucket.instanceId);
  // A regional host knows only its own buckets.
  const region = /^s3\.(?:direct\.|private\.)?([\w-]+)\.cloud-object-storage\./.exec(c.req.header('host') ?? '')?.[1];
  if (!bucket || !instance || (region ?? bucket.location) !== bucket.location)
    refuse(404, 'NoSuchBucket', 'The specified bucket does not exist.');
  authorize(c, action, { ...instanceTarget(instance), resourceType: 'bucket', resource: bucket.name }, 'AccessDenied');
  return bucket;
}
