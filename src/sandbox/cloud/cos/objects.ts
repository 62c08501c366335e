import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { named } from '../../account/identity.js';
import type { Bucket } from '../../account/model.js';
import { type App, type Call, query, refuse, takes, text } from '../http.js';
import { pageSize } from '../paging.js';
import { bucketOf } from './access.js';
import { xml } from './xml.js';

/** Both versions of the listing, and the list of versions, of which each object has one. */
export function listObjects(c: Call, bucket: Bucket): Response {
  const asked = query(c, {
    'list-type': z.literal('2').optional(),
    versions: text,
    prefix: z.string().default(''),
    'max-keys': pageSize(1000, 1000),
    marker: text,
    'key-marker': text,
    'continuation-token': text,
  });
  const after = asked['continuation-token'] ?? asked['key-marker'] ?? asked.marker ?? '';
  const rest = c.var.account.tables.objects
    .where({ bucket: bucket.name })
    .filter(({ name }) => name.startsWith(asked.prefix) && name > after)
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const entries = rest.slice(0, asked['max-keys']).map((object) => ({
    Key: object.name,
    LastModified: object.createdAt,
    ETag: `"${object.etag}"`,
    Size: object.size,
    StorageClass: 'STANDARD',
  }));
  const IsTruncated = rest.length > entries.length;
  const next = IsTruncated ? entries.at(-1)?.Key : undefined;
  const common = { Name: bucket.name, Prefix: asked.prefix, MaxKeys: asked['max-keys'], IsTruncated };
  if (asked.versions !== undefined) {
    const Version = entries.map((entry) => ({ ...entry, VersionId: 'null', IsLatest: true }));
    return xml(c, { ListVersionsResult: { ...common, NextKeyMarker: next, Version } });
  }
  const paging = asked['list-type'] ? { KeyCount: entries.length, NextContinuationToken: next } : { NextMarker: next };
  return xml(c, { ListBucketResult: { ...common, ...paging, Contents: entries } });
}

export function objectRoutes(app: App, { tables: { objects }, bodies }: Account): void {
  const path = '/:bucket/:key{.+}';

  app.put(path, async (c) => {
    query(c, { 'x-id': text });
    const content = Buffer.from(await c.req.arrayBuffer());
    const { name: bucket } = bucketOf(c, 'upload');
    const key = c.req.param('key');
    const contentType = c.req.header('content-type') ?? 'application/octet-stream';
    const { etag } = objects.put({
      ...named(key, `${bucket}/${key}`),
      bucket,
      size: content.length,
      contentType,
      etag: bodies.write(content),
    });
    takes(c, 'cos_object.create', key);
    return c.body(null, 200, { ETag: `"${etag}"` });
  });

  app.get(path, (c) => {
    const object =
      objects.get(`${bucketOf(c, 'download').name}/${c.req.param('key')}`) ??
      refuse(404, 'NoSuchKey', 'The specified key does not exist.');
    return c.body(bodies.read(object), 200, {
      'Content-Type': object.contentType,
      'Content-Length': String(object.size),
      'Last-Modified': new Date(object.createdAt).toUTCString(),
      ETag: `"${object.etag}"`,
    });
  });

  app.delete(path, (c) => {
    query(c, { 'x-id': text, versionId: z.literal('null').optional() });
    objects.delete(`${bucketOf(c, 'write').name}/${c.req.param('key')}`);
    takes(c, 'cos_object.delete', c.req.param('key'));
    return c.body(null, 204);
  });
}
