import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { childCrn, named } from '../../account/identity.js';
import type { Instance } from '../../account/model.js';
import { remove } from '../../account/operations.js';
import { vpcRegions } from '../../account/regions.js';
import { type App, type Call, checked, found, query, refuse, takes, text } from '../http.js';
import { authorize, instanceTarget } from '../iam/access.js';
import type { Action } from '../iam/roles.js';
import { isUsable } from '../platform/instances.js';
import { bucketOf, identify } from './access.js';
import { listObjects } from './objects.js';
import { xml, xmlBody } from './xml.js';

const bucketPaths = ['/:bucket', '/:bucket/'];

const creation = z.strictObject({ CreateBucketConfiguration: z.strictObject({ LocationConstraint: z.string() }) });

/** What a bucket with no such settings answers, by the query that asks for them. */
const unsetSettings: Record<string, (c: Call) => Response> = {
  lifecycle: () => refuse(404, 'NoSuchLifecycleConfiguration', 'The lifecycle configuration does not exist'),
  'object-lock': () =>
    refuse(404, 'ObjectLockConfigurationNotFoundError', 'Object Lock configuration does not exist for this bucket'),
  protection: (c) => xml(c, { ProtectionConfiguration: '' }),
  versioning: (c) => xml(c, { VersioningConfiguration: '' }),
};

function instanceOf(c: Call, action: Action): Instance {
  const id =
    c.req.header('ibm-service-instance-id') ??
    refuse(400, 'InvalidArgument', 'The header ibm-service-instance-id is missing');
  const instance = c.var.account.tables.instances
    .where({ service: 'cloud-object-storage' })
    .find((row) => row.id === id || row.crn === id);
  if (!instance || !isUsable(instance)) refuse(403, 'AccessDenied', `${id} is not an active object storage instance`);
  authorize(c, action, instanceTarget(instance), 'AccessDenied');
  return instance;
}

export function bucketRoutes(app: App, { tables: { buckets, objects, lockedBucketNames }, operations }: Account): void {
  app.use(async (c, next) => {
    await identify(c);
    await next();
  });

  app.get('/', (c) => {
    const { extended, prefix = '', marker = '' } = query(c, { extended: text, prefix: text, marker: text });
    const { id } = instanceOf(c, 'read');
    const rows = buckets.where({ instanceId: id }).filter(({ name }) => name.startsWith(prefix) && name > marker);
    const Bucket = rows.map(({ name, createdAt, location, storageClass }) => ({
      Name: name,
      CreationDate: createdAt,
      LocationConstraint: extended === undefined ? undefined : `${location}-${storageClass}`,
    }));
    return xml(c, {
      ListAllMyBucketsResult: { Owner: { ID: id, DisplayName: id }, IsTruncated: false, Buckets: { Bucket } },
    });
  });

  app.on('PUT', bucketPaths, async (c) => {
    query(c, {});
    const constraint = checked(creation, await xmlBody(c)).CreateBucketConfiguration.LocationConstraint;
    const [, location = '', storageClass = ''] = /^(.+)-(standard|vault|cold|smart)$/.exec(constraint) ?? [];
    const { id: instanceId } = instanceOf(c, 'write');
    const name = c.req.param('bucket') ?? '';
    if (!vpcRegions.has(location))
      refuse(400, 'InvalidLocationConstraint', `${constraint} is not a region and storage class`);
    if (!/^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/.test(name))
      refuse(400, 'InvalidBucketName', 'The specified bucket is not valid.');
    if (buckets.get(name) ?? lockedBucketNames.get(name))
      refuse(409, 'BucketAlreadyExists', 'The requested bucket name is not available.');
    if (buckets.where({ instanceId }).length >= 100)
      refuse(400, 'TooManyBuckets', 'An instance holds at most 100 buckets.');
    buckets.put({ ...named(name, name), instanceId, location, storageClass });
    takes(c, 'cos_bucket.create', name);
    return c.body(null, 200);
  });

  app.on('GET', bucketPaths, (c) => {
    const bucket = bucketOf(c, 'read');
    const setting = Object.entries(unsetSettings).find(([name]) => c.req.query(name) !== undefined);
    return setting ? setting[1](c) : listObjects(c, bucket);
  });

  app.on('DELETE', bucketPaths, (c) => {
    query(c, {});
    const { name, instanceId } = bucketOf(c, 'write');
    if (objects.find({ bucket: name })) refuse(409, 'BucketNotEmpty', 'The bucket you tried to delete is not empty.');
    buckets.delete(name);
    lockedBucketNames.put({ id: name, instanceId });
    operations.schedule({ id: name, name }, ['cos_bucket.release_name', remove('lockedBucketNames', name)]);
    takes(c, 'cos_bucket.delete', name);
    return c.body(null, 204);
  });

  app.on('POST', bucketPaths, async (c) => {
    query(c, { delete: z.string() });
    const entry = z.strictObject({ Key: z.string(), VersionId: text });
    const request = z.strictObject({ Delete: z.strictObject({ Object: z.array(entry).max(1000), Quiet: text }) });
    const { Object: entries, Quiet } = checked(request, await xmlBody(c)).Delete;
    const { name } = bucketOf(c, 'write');
    for (const { Key } of entries) objects.delete(`${name}/${Key}`);
    return xml(c, { DeleteResult: { Deleted: Quiet === 'true' ? [] : entries } });
  });
}

export function bucketConfigRoutes(app: App, { tables }: Account): void {
  app.get('/b/:bucket', (c) => {
    const { name, instanceId, createdAt } = bucketOf(c, 'read');
    const instance = found(tables.instances.get(instanceId), `Instance ${instanceId}`);
    const objects = tables.objects.where({ bucket: name });
    return c.json({
      name,
      crn: childCrn(instance.crn, 'bucket', name),
      service_instance_id: instance.id,
      service_instance_crn: instance.crn,
      time_created: createdAt,
      time_updated: createdAt,
      object_count: objects.length,
      bytes_used: objects.reduce((sum, { size }) => sum + size, 0),
    });
  });
}
