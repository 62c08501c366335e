import aws4 from 'aws4';
import { XMLParser } from 'fast-xml-parser';
import { BaseService, NoAuthAuthenticator } from 'ibm-cloud-sdk-core';
import * as z from 'zod';
import { unlessGone } from './errors.js';
import type { HmacKey } from './resources.js';
import { allPages, listOf, path, Rest } from './rest.js';
import type { Session } from './session.js';

// IBM's storage SDK is not used: loading it reads the user's credential files and logs in with what it finds.

export interface ObjectRef {
  bucket: string;
  key: string;
}
type HmacPair = Pick<HmacKey, 'accessKeyId' | 'secretAccessKey'>;

const parser = new XMLParser({ parseTagValue: false, isArray: (tag) => tag === 'Bucket' || tag === 'Contents' });
const xml = <T>(shape: z.ZodType<T>) => z.preprocess((body) => parser.parse(String(body)), shape);

const bucket = z.object({ Name: z.string(), LocationConstraint: z.string() });
const buckets = xml(
  z.object({
    ListAllMyBucketsResult: z.object({
      IsTruncated: z.string().optional(),
      Buckets: z.preprocess((element) => element || {}, z.object({ Bucket: listOf(bucket) })),
    }),
  }),
);
const objects = xml(
  z.object({
    ListBucketResult: z.object({ IsTruncated: z.string().optional(), Contents: listOf(z.object({ Key: z.string() })) }),
  }),
);

const objectPath = ({ bucket, key }: ObjectRef) => `/${[bucket, ...key.split('/')].map(encodeURIComponent).join('/')}`;

export function storageClient(session: Session, region: string) {
  const host = session.endpoint('IBMCLOUD_COS_ENDPOINT', `s3.${region}.cloud-object-storage.appdomain.cloud`);
  // The provider takes this endpoint with or without a scheme.
  const url = host.includes('://') ? host : `https://${host}`;
  const rest = new Rest(session, 'Object Storage', url);
  const anonymous = new BaseService({ ...session.clientOptions(url), authenticator: new NoAuthAuthenticator() });

  /** Signs offline, for the host that the reader will call: a name, or an origin with its scheme. */
  function presign(object: ObjectRef, pair: HmacPair, to: { host: string; lifetimeSeconds: number }): string {
    const origin = new URL(to.host.includes('://') ? to.host : `https://${to.host}`);
    const unsigned = `${objectPath(object)}?X-Amz-Expires=${to.lifetimeSeconds}`;
    const signed = aws4.sign({ host: origin.host, path: unsigned, service: 's3', region, signQuery: true }, pair);
    return origin.origin + signed.path;
  }

  return {
    presign,
    async upload(object: ObjectRef, content: string | Buffer): Promise<void> {
      const request = { body: Buffer.from(content), headers: { 'Content-Type': 'application/octet-stream' } };
      await rest.send('PUT', objectPath(object), z.unknown(), request);
    },
    /** Downloads the object by a presigned URL. A new key is refused at first, so that gets about two minutes. */
    async checkKey(object: ObjectRef, pair: HmacPair): Promise<void> {
      const download = async () => {
        const link = presign(object, pair, { host: url, lifetimeSeconds: 600 });
        const reply = await anonymous.getHttpClient().get(link, { responseType: 'text', validateStatus: null });
        if (reply.status === 200) return { result: undefined };
        throw Object.assign(new Error(reply.statusText), { status: reply.status, result: reply.data });
      };
      const call = `GET ${objectPath(object)} with the signing key`;
      await session.call('Object Storage', call, z.unknown(), download, {
        patience: { statuses: [403], attempts: 12 },
      });
    },

    /** Asks the service, whose clock is the one that counts. */
    async hasExpired(presigned: string): Promise<boolean> {
      const { host, pathname, search } = new URL(presigned);
      const request = { headers: { host }, responseType: 'text', validateStatus: null } as const;
      const { status, data } = await anonymous.getHttpClient().get(url + pathname + search, request);
      return status === 403 && /expired/i.test(String(data));
    },

    /** An instance's buckets in all locations. */
    buckets: (instanceGuid: string) =>
      allPages(async (marker) => {
        const headers = { 'ibm-service-instance-id': instanceGuid };
        const reply = await rest.send('GET', '/', buckets, { query: { extended: '', marker }, headers });
        const { Buckets, IsTruncated } = reply.ListAllMyBucketsResult;
        const items = Buckets.Bucket.map((each) => ({
          name: each.Name,
          // `<location>-<storage class>`
          location: each.LocationConstraint.replace(/-[^-]+$/, ''),
        }));
        return { items, next: IsTruncated === 'true' ? items.at(-1)?.name : undefined };
      }),
    /** Deletes the objects too. */
    async deleteBucket(name: string): Promise<void> {
      const keys = allPages(async (marker) => {
        const { Contents, IsTruncated } = (await rest.get(path`/${name}`, objects, { marker })).ListBucketResult;
        const items = Contents.map((each) => each.Key);
        return { items, next: IsTruncated === 'true' ? items.at(-1) : undefined };
      });
      for (const key of (await unlessGone(keys)) ?? []) await rest.delete(objectPath({ bucket: name, key }));
      await rest.delete(path`/${name}`);
    },
  };
}
