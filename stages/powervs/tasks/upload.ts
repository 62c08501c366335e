import { ExitCode, InstallerError } from '../../../src/errors.js';
import { parseCrn } from '../../../src/ibm/crn.js';
import { ownNames } from '../../../src/ibm/names.js';
import { pointerTo } from '../../../src/openshift/ignition.js';
import { fileIn } from '../../../src/openshift/layout.js';
import { task } from '../declare.js';

/** As long as the certificates in the file. */
const lifetimeSeconds = 24 * 60 * 60;
/** Power VS takes 63 KB of user data, which we count after base64. */
const mostUserData = 63_000;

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

    // An earlier key stays until the instance goes: a machine may be booting from a URL that it signed.
    const [key] = await Promise.all([
      cloud.resources.createHmacKey(instance, ownNames(cluster.infraId).signingKey),
      storage.upload(object, fileIn((await assets.ignition()) ?? new Map(), 'bootstrap.ign')),
    ]);
    await storage.checkKey(object, key);

    const host = `s3.${cluster.cosRegion}.cloud-object-storage.appdomain.cloud`;
    const pointer = pointerTo(storage.presign(object, key, { host, lifetimeSeconds }), hash, config);
    const size = Buffer.from(pointer).toString('base64').length;
    if (size <= mostUserData) return { bootstrap_pointer: pointer };
    throw new InstallerError(
      ExitCode.config,
      `additionalTrustBundle makes the bootstrap machine's user data ${size} bytes, and Power VS takes ${mostUserData}.`,
      {
        next: 'Keep only the certificates that the cluster needs.',
      },
    );
  },
});
