import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { named } from '../../account/identity.js';
import type { Image, Job } from '../../account/model.js';
import { remove, update } from '../../account/operations.js';
import { type App, body, found, query, refuse } from '../http.js';
import { tagList } from '../platform/tagging.js';
import { hrefOf, inWorkspace, newResource, resourceOf, workspaceOf } from './workspaces.js';

export const storageTier = z.enum(['tier0', 'tier1', 'tier3', 'tier5k']);
export const imageSizeGb = 120;

const imageView = (image: Image) => ({
  imageID: image.id,
  name: image.name,
  crn: image.crn,
  href: hrefOf('images', image),
  description: '',
  state: image.state,
  size: imageSizeGb,
  maxImageVolumeSize: imageSizeGb,
  storageType: image.storageType,
  storagePool: 'General-Flash-1',
  creationDate: image.createdAt,
  lastUpdateDate: image.createdAt,
  specifications: { architecture: 'ppc64', endianness: 'little-endian', imageType: 'import', operatingSystem: 'rhel' },
  userTags: image.tags,
});

const jobView = (job: Job) => ({
  id: job.id,
  createTimestamp: job.createdAt,
  operation: { action: 'imageImport', id: job.name, target: 'image' },
  status: { state: job.state, progress: job.state, message: job.message },
});

export function imageRoutes(app: App, { tables: { images, jobs, machines }, operations, faultFile }: Account): void {
  app.post(`${inWorkspace}/cos-images`, async (c) => {
    const asked = await body(c, {
      imageName: z.string().min(1),
      bucketName: z.string().min(1),
      imageFilename: z.string().regex(/\.(ova|ova\.gz|tar|tar\.gz|tgz)$/, 'must be an OVA or tar file'),
      region: z.string().min(1),
      bucketAccess: z.literal('public', 'the sandbox imports from public buckets only'),
      storageType: storageTier.default('tier3'),
      osType: z.literal('rhel').optional(),
      userTags: tagList,
    });
    const workspace = workspaceOf(c);
    const running = jobs.find({ workspaceId: workspace.id, state: 'running' });
    if (running) refuse(409, 'conflict', `job ${running.id} is in progress; a workspace runs one import at a time`);
    const { id: imageId, name } = images.put({
      ...newResource(workspace, images, { type: 'image', name: asked.imageName, tags: asked.userTags }),
      state: 'queued',
      storageType: asked.storageType,
      source: { bucket: asked.bucketName, object: asked.imageFilename, region: asked.region },
    });
    const job = jobs.put({ ...named(name), workspaceId: workspace.id, imageId, state: 'running', message: '' });
    const outcome = faultFile.fails('ibm_pi_image', name)
      ? [
          remove('images', imageId),
          update('jobs', job.id, { state: 'failed', message: 'the image could not be imported' }),
        ]
      : [update('images', imageId, { state: 'active' }), update('jobs', job.id, { state: 'completed' })];
    operations.schedule(job, ['image.import', ...outcome]);
    return c.json({ id: job.id, href: hrefOf('jobs', job) }, 202);
  });
  app.get(`${inWorkspace}/cos-images`, (c) =>
    c.json(jobView(found(jobs.where({ workspaceId: workspaceOf(c).id }).at(-1), 'import job'))),
  );

  app.get(`${inWorkspace}/jobs`, (c) => {
    query(c, {});
    return c.json({ jobs: jobs.where({ workspaceId: workspaceOf(c).id }).map(jobView) });
  });
  app.get(`${inWorkspace}/jobs/:id`, (c) => c.json(jobView(resourceOf(c, jobs, 'job'))));
  app.delete(`${inWorkspace}/jobs/:id`, (c) => {
    const job = resourceOf(c, jobs, 'job');
    operations.apply([remove('jobs', job.id)]);
    if (job.state === 'running') images.delete(job.imageId);
    return c.json({});
  });

  app.get(`${inWorkspace}/stock-images/:id`, (c) =>
    refuse(404, 'not_found', `stock image ${c.req.param('id')} not found`),
  );
  app.get(`${inWorkspace}/images`, (c) =>
    c.json({ images: images.where({ workspaceId: workspaceOf(c).id }).map(imageView) }),
  );
  app.get(`${inWorkspace}/images/:id`, (c) => c.json(imageView(resourceOf(c, images, 'image'))));
  app.delete(`${inWorkspace}/images/:id`, (c) => {
    const image = resourceOf(c, images, 'image');
    const user = machines.find({ imageId: image.id });
    if (user) refuse(400, 'bad_request', `image ${image.name} is in use by ${user.name}`);
    if (image.state === 'queued') refuse(400, 'bad_request', `image ${image.name} is still being imported`);
    if (!operations.isPending(image.id)) operations.schedule(image, ['image.delete', remove('images', image.id)]);
    return c.json({});
  });
}
