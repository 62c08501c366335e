import { XMLParser } from 'fast-xml-parser';
import { at, recordsOf, textAt, type Values } from '../values.js';
import { api, type Resource, type ResourceType } from './api.js';
import { isRemoved } from './service-instance.js';
import { ApiError, unless } from './session.js';

const xml = new XMLParser({ parseTagValue: false });

/** Takes apart `<instance>:bucket:<name>:meta:rl:<location>:<endpoint type>`. */
function locate({ id }: Resource): { crn: string; instance: string; name: string; location: string; endpoint: string } {
  const parts = /^((.+):bucket:([^:]+)):meta:[^:]+:([^:]+)(?::(.+))?$/.exec(id);
  if (!parts)
    throw new Error('Error parsing bucket ID. Bucket ID format must be: $CRN:meta:$buckettype:$bucketlocation');
  const [, crn = '', instance, name = '', location = '', endpoint = ''] = parts;
  return { crn, instance: `${instance}::`, name, location, endpoint };
}

async function s3(bucket: Resource, method: string, path: string, body?: string): Promise<Values> {
  const instance = bucket.id ? locate(bucket).instance : bucket.text('resource_instance_id');
  const headers = { accept: '*/*', 'ibm-service-instance-id': instance };
  return xml.parse((await bucket.session.call({ service: 'COS', method, path, headers, body })).text) as Values;
}

async function empty(bucket: Resource, path: string): Promise<void> {
  const listing = await s3(bucket, 'GET', `${path}?versions`);
  for (const version of ['Version', 'DeleteMarker'].flatMap((kind) =>
    recordsOf(at(listing, `ListVersionsResult.${kind}`)),
  )) {
    const key = textAt(version, 'Key').split('/').map(encodeURIComponent).join('/');
    await s3(bucket, 'DELETE', `${path}/${key}?versionId=${encodeURIComponent(textAt(version, 'VersionId'))}`);
  }
}

export const bucket: ResourceType = {
  arguments: ['bucket_name', 'resource_instance_id', 'region_location', 'storage_class', 'force_delete'],
  updates: ['force_delete'],
  async create(bucket) {
    const [name, location] = [bucket.text('bucket_name'), bucket.text('region_location')];
    if (!location) throw new Error('Provide region_location');
    const constraint = `<LocationConstraint>${location}-${bucket.text('storage_class')}</LocationConstraint>`;
    await s3(
      bucket,
      'PUT',
      `/${encodeURIComponent(name)}`,
      `<CreateBucketConfiguration>${constraint}</CreateBucketConfiguration>`,
    );
    const instance = bucket.text('resource_instance_id').replace(/::$/, '');
    bucket.id = `${instance}:bucket:${name}:meta:rl:${location}:${bucket.text('endpoint_type')}`;
  },
  async read(bucket) {
    const { crn, instance, name, location, endpoint } = locate(bucket);
    const instancePath = `/v2/resource_instances/${encodeURIComponent(instance)}`;
    const owner = await api(bucket, 'RESOURCE_CONTROLLER_API').get(instancePath).catch(unless(404));
    if (!owner || isRemoved(owner)) return false;
    const listed = recordsOf(at(await s3(bucket, 'GET', '/?extended'), 'ListAllMyBucketsResult.Buckets.Bucket'));
    const found = listed.find((candidate) => candidate.Name === name);
    if (!found) return false;
    await s3(bucket, 'HEAD', `/${name}`);
    await api(bucket, 'COS_CONFIG').get(`/b/${name}`);
    const [area, place, storageClass = null] = textAt(found, 'LocationConstraint').split('-');
    const host = `${location}.cloud-object-storage.appdomain.cloud`;
    bucket.set({
      crn,
      bucket_name: name,
      resource_instance_id: instance,
      region_location: `${area}-${place}`,
      storage_class: storageClass,
      endpoint_type: endpoint || bucket.text('endpoint_type'),
      s3_endpoint_public: `s3.${host}`,
      s3_endpoint_private: `s3.private.${host}`,
      s3_endpoint_direct: `s3.direct.${host}`,
      object_lock: false,
    });
    return true;
  },
  async delete(bucket) {
    const path = `/${locate(bucket).name}`;
    await s3(bucket, 'DELETE', path).catch(async (error: unknown) => {
      if (!(error instanceof ApiError && error.message.includes('BucketNotEmpty') && bucket.get('force_delete')))
        throw error;
      await empty(bucket, path);
      await s3(bucket, 'DELETE', path);
    });
  },
};
