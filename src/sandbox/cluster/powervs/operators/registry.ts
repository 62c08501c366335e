import type { Named } from '../../../openshift-install/powervs/lookups.js';
import { regionNamed } from '../../../openshift-install/powervs/regions.js';
import { randomLetters } from '../../../openshift-install/random.js';
import type { Outcome } from '../../operators.js';
import { type Context, findResourceGroup, instancesOf, login } from './task.js';

const cosCatalogId = 'dff97f5c-bc5e-4455-b470-411c3edbe49c';
const standardPlanId = '744bfc56-d12c-4866-88d5-dac9139e0e5d';
const bucketNameLength = 62;

/** The image registry's object storage instance, key and bucket. */
export async function reconcileRegistry(context: Context): Outcome {
  const { infraId, platform } = context.cluster.blueprint;
  const name = `${infraId}-image-registry`;
  const rest = await login(context, 'image-registry');
  const instance = (await instancesOf(rest, cosCatalogId)).find((each) => each.name === name);
  if (!instance) {
    await rest.call('RESOURCE_CONTROLLER_API', '/v2/resource_instances', {
      body: {
        name,
        target: 'bluemix-global',
        resource_group: await findResourceGroup(rest, platform.resourceGroup),
        resource_plan_id: standardPlanId,
        tags: [`kubernetes.io_cluster_${infraId}:owned`],
      },
    });
  }
  if (instance?.state !== 'active') return `object storage instance ${name} is not active yet`;

  const keysPath = `/v2/resource_instances/${instance.guid}/resource_keys`;
  if (!(await rest.list<Named>('RESOURCE_CONTROLLER_API', keysPath, 'resources')).some((key) => key.name === name)) {
    await rest.call('RESOURCE_CONTROLLER_API', '/v2/resource_keys', {
      body: { name, source: instance.guid, role: 'Writer', parameters: { HMAC: true } },
    });
  }

  const { cosRegion } = regionNamed(platform.region);
  const prefix = `${name}-${cosRegion}-`;
  const headers = { 'ibm-service-instance-id': instance.crn };
  if (!(await rest.call<string>('COS', '/', { headers })).includes(`<Name>${prefix}`)) {
    const body = `<CreateBucketConfiguration><LocationConstraint>${cosRegion}-smart</LocationConstraint></CreateBucketConfiguration>`;
    await rest.call('COS', `/${prefix}${randomLetters(bucketNameLength - prefix.length)}`, {
      method: 'PUT',
      headers,
      body,
    });
  }
  return undefined;
}
