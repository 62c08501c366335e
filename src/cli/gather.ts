import { join } from 'node:path';
import { statusOf } from '../engine/status.js';
import { ExitCode, InstallerError } from '../errors.js';
import { readIfPresent, writePrivate } from '../files.js';
import { packBundle } from '../gather/bundle.js';
import type { Findings } from '../gather/findings.js';
import { toJson } from '../json.js';
import { inScratchFolder } from '../scratch.js';
import { causeLines } from './render/lines.js';
import { table } from './render/table.js';
import type { Site } from './site.js';

export interface Gathering {
  /** The time, in digits. */
  id: string;
  /** What is put here goes into the bundle. */
  folder: string;
  findings: Findings;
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
  const status = await statusOf(site.state, site.platform.stages);
  const findings = await site.binding.investigate(site);
  if (!findings)
    throw new InstallerError(ExitCode.other, 'Nothing has been built yet.', {
      next: 'Run `installer create cluster`.',
    });
  site.pacing.signal.throwIfAborted();
  const { evidence } = findings;
  const now = new Date();
  const causes = waitingFor ? findings.causes({ stages: status.stages, waitingFor, now }) : [];
  const id = now.toISOString().replace(/\D/g, '').slice(0, 14);
  const sections = {
    Stages: status.stages.map(({ name, status }) => [name, status]),
    ...findings.sections,
    ...(evidence.unreadable.length > 0 && { 'Could not read': evidence.unreadable.map((problem) => [problem]) }),
  };

  const bundle = await inScratchFolder(async (folder) => {
    await addMore?.({ id, folder, findings });
    await writePrivate(join(folder, 'installer.log'), (await readIfPresent(join(site.dir, 'installer.log'))) ?? '');
    await writePrivate(join(folder, 'status.json'), toJson(status));
    await writePrivate(join(folder, 'cloud.json'), toJson(evidence));
    const summary = [
      `Cluster ${status.infraId} at ${now.toISOString()}`,
      '',
      ...Object.entries(sections).flatMap(sectionLines),
      ...causeLines(causes),
    ];
    return packBundle(folder, summary, { dir: site.dir, name: `log-bundle-${id}` });
  });
  site.emit({ type: 'gathered', bundle, causes });
}

function sectionLines([heading, rows]: [string, string[][] | undefined]): string[] {
  const lines = rows ? (rows.length ? table(rows) : ['none']) : ['unknown'];
  return [heading, ...lines.map((line) => `  ${line}`), ''];
}
