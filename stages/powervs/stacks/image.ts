import { PiImage } from '../../../src/bindings/generated/providers/ibm/pi-image/index.js';
import { storageType } from '../../../src/ibm/api/power.js';
import type { Resources } from '../declare.js';
import { powerProvider } from './common.js';

/** An import does not restore these, and a change to any of them would replace the image. */
const source = [
  'pi_image_bucket_name',
  'pi_image_bucket_file_name',
  'pi_image_bucket_region',
  'pi_image_bucket_access',
  'pi_image_storage_type',
];

const image: Resources<'cluster' | 'workspace_guid', 'image_id' | 'image_name'> = (
  stack,
  { cluster, workspace_guid },
  tagging,
) => {
  powerProvider(stack, cluster);

  const rhcos = new PiImage(stack, 'rhcos', {
    piCloudInstanceId: workspace_guid,
    piImageName: cluster.imageName,
    piImageBucketName: cluster.bootImage.bucket,
    piImageBucketFileName: cluster.bootImage.object,
    piImageBucketRegion: cluster.bootImage.region,
    piImageBucketAccess: 'public',
    piImageStorageType: storageType,
    piUserTags: tagging.tags,
    timeouts: { create: '2h' },
    lifecycle: { ignoreChanges: tagging.keptByInstaller ? [...source, 'pi_user_tags'] : source },
  });

  return { image_id: rhcos.imageId, image_name: rhcos.piImageName };
};
export default image;
