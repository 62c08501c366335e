import { join } from 'node:path';
import { likelyCauses } from '../../stages/powervs/gather/causes.js';
import { collectEvidence, type Evidence, knownValues } from '../../stages/powervs/gather/evidence.js';
import type { Cluster } from '../../stages/powervs/values.js';
import { statusOf } from '../engine/status.js';
import { ExitCode, InstallerError } from '../errors.js';
import { readIfPresent, writePrivate } from '../files.js';
import { packBundle } from '../gather/bundle.js';
import { toJson } from '../json.js';
import { inScratchFolder } from '../scratch.js';
import { evidenceLines } from './render/evidence.js';
import { causeLines } from './render/lines.js';
import type { Site } from './site.js';

export interface Gathering {
  /** The time, in digits. */
  id: string;
  /** What is put here goes into the bundle. */
  folder: string;
  cluster: Cluster;
  evidence: Evidence;
}

/**
 * Writes a bundle to the install directory, and says where it is and the likely cause. `waitingFor` is what bootstrap
 * still lacks, if anything. Only chosen fields go in, and the log, which holds no secret.
 */
export async function gather(
  site: Site,
  waitingFor: string | undefined,
  addMore?: (gathering: Gathering) => Promise<void>,
): Promise<void> {
  const [status, { cluster, ...known }] = await Promise.all([
    statusOf(site.state, site.platform.stages),
    knownValues(site),
  ]);
  if (!cluster)
    throw new InstallerError(ExitCode.other, 'Nothing has been built yet.', {
      next: 'Run `installer create cluster`.',
    });
  const evidence = await collectEvidence(site, cluster, known);
  site.pacing.signal.throwIfAborted();
  const now = new Date();
  const causes = waitingFor ? likelyCauses({ cluster, stages: status.stages, evidence, waitingFor, now }) : [];
  const id = now.toISOString().replace(/\D/g, '').slice(0, 14);
  const verdict = causeLines(causes);

  const bundle = await inScratchFolder(async (folder) => {
    await addMore?.({ id, folder, cluster, evidence });
    await writePrivate(join(folder, 'installer.log'), (await readIfPresent(join(site.dir, 'installer.log'))) ?? '');
    await writePrivate(join(folder, 'status.json'), toJson(status));
    await writePrivate(join(folder, 'cloud.json'), toJson(evidence));
    const summary = [
      `Cluster ${cluster.infraId} at ${now.toISOString()}`,
      '',
      ...evidenceLines(status, evidence),
      ...verdict,
    ];
    return packBundle(folder, summary, { dir: site.dir, name: `log-bundle-${id}` });
  });
  site.emit({ type: 'gathered', bundle, causes });
}
