import { allOrEveryError } from '../../../src/errors.js';
import { parseCrn } from '../../../src/ibm/crn.js';
import { ownNames } from '../../../src/ibm/names.js';
import { pointerTo } from '../../../src/openshift/ignition.js';
import { fileIn } from '../../../src/openshift/layout.js';
import { task } from '../declare.js';
import { routeToStorage } from '../topologies.js';

/** The file's certificates last as long and are older, so the URL never expires before they do. */
const lifetimeSeconds = 24 * 60 * 60;

/** Terraform would keep both the file and the signing key in its state. */
export const upload = task({
  name: 'upload',
  stage: 'bootstrap',
  description:
    'Upload bootstrap.ign, presign its URL with an HMAC key that can only read, and write an Ignition config that points there',
  afterBootstrap: 'removed',
  inputs: ['cluster', 'ignition_hash', 'bootstrap_storage_crn', 'bootstrap_bucket'],
  outputs: ['bootstrap_pointer'],
  async run(
    { cluster, ignition_hash: hash, bootstrap_storage_crn: crn, bootstrap_bucket: bucket },
    { ibm, assets, config },
  ) {
    const cloud = await ibm();
    const storage = cloud.storage(cluster.cosRegion);
    const object = { bucket, key: 'bootstrap.ign' };
    const { instance } = parseCrn(crn);

    const content = fileIn((await assets.ignition()) ?? new Map(), 'bootstrap.ign');
    const [key] = await allOrEveryError([
      cloud.resources.createHmacKey(instance, ownNames(cluster.infraId).signingKey),
      storage.upload(object, content),
    ]);
    await storage.checkKey(object, key);

    const { host, proxy } = routeToStorage(config);
    return {
      bootstrap_pointer: pointerTo(storage.presign(object, key, { host, lifetimeSeconds }), hash, { ...config, proxy }),
    };
  },
});
