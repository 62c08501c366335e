import { CosBucket } from '../../../src/bindings/generated/providers/ibm/cos-bucket/index.js';
import { ResourceInstance } from '../../../src/bindings/generated/providers/ibm/resource-instance/index.js';
import { ownNames } from '../../../src/ibm/names.js';
import type { Resources } from '../declare.js';
import { tagged, vpcProvider } from './common.js';

/** A key's role covers its whole instance, so the one bucket gets an instance to itself. */
const bootstrapIgnition: Resources<'cluster' | 'resource_group_id', 'bootstrap_storage_crn' | 'bootstrap_bucket'> = (
  stack,
  { cluster, resource_group_id },
  tagging,
) => {
  const names = ownNames(cluster.infraId);
  vpcProvider(stack, cluster);

  const storage = new ResourceInstance(stack, 'storage', {
    name: names.storage,
    service: 'cloud-object-storage',
    plan: 'standard',
    location: 'global',
    resourceGroupId: resource_group_id,
    ...tagged(tagging),
  });
  const bucket = new CosBucket(stack, 'ignition', {
    bucketName: names.bucket,
    resourceInstanceId: storage.crn,
    regionLocation: cluster.cosRegion,
    storageClass: 'smart',
  });

  return { bootstrap_storage_crn: storage.crn, bootstrap_bucket: bucket.bucketName };
};
export default bootstrapIgnition;
