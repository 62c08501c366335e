import { ExitCode, InstallerError } from '../../../src/errors.js';
import { hasStatus } from '../../../src/ibm/api/errors.js';
import { isRunning } from '../../../src/ibm/api/power.js';
import { minutes, NotYet, seconds, waitUntil } from '../../../src/wait.js';
import { task } from '../declare.js';

/** Takes the place of the `image` stack. No cluster owns a shared image, so it is in no state and has no tags. */
export const sharedImage = task({
  name: 'image',
  stage: 'network',
  description: "Find the release's shared boot image in the workspace, or import it",
  always: true,
  inputs: ['cluster', 'workspace_guid'],
  outputs: ['image_id', 'image_name'],
  async run({ cluster: { zone, imageName: name, bootImage }, workspace_guid: guid }, { ibm }, pace) {
    const power = (await ibm()).power({ guid, zone });
    let ourJob: string | undefined;

    async function start(): Promise<NotYet> {
      try {
        ourJob = await power.importImage(name, bootImage);
      } catch (error) {
        // A workspace runs one import at a time, and another cluster may have been quicker.
        if (!hasStatus(error, 409) && !isRunning(await power.lastImport())) throw error;
      }
      return new NotYet(`the import of ${name}`);
    }

    const waiting = { everyMs: seconds(5), limitMs: minutes(120), exitCode: ExitCode.infrastructure };
    return waitUntil(pace, waiting, async () => {
      // The job comes first: if it has ended, the list shows what it made.
      const job = await (ourJob ? power.job(ourJob) : power.lastImport());
      const images = (await power.images.list()).filter((each) => each.name === name);
      const ready = images.find(({ state }) => state === 'active');
      if (ready) return { image_id: ready.imageID, image_name: name };
      const [image] = images;
      if (isRunning(job)) return new NotYet(image || ourJob ? `the import of ${name}` : `import job ${job?.id}`);
      if (!image && !ourJob) return start();
      if (job?.status.state === 'completed' && image?.state === 'queued') return new NotYet(`${name}, which is queued`);
      const cause = job?.status.message ?? `it is ${image?.state ?? 'gone'}`;
      throw new InstallerError(ExitCode.infrastructure, `the shared image ${name} was not imported: ${cause}`, {
        next: `${image ? 'Delete it from the workspace, then run' : 'Run'} the same command again.`,
      });
    });
  },
});
