import { join } from 'node:path';
import { create } from 'tar';
import { filesBelow, writePrivate } from '../files.js';

const summaryFile = 'summary.txt';

/** Packs the files of `folder` below a folder called `name`, with the summary last. Gives the archive's path. */
export async function packBundle(
  folder: string,
  summary: string[],
  to: { dir: string; name: string },
): Promise<string> {
  const files = await filesBelow(folder, '');
  await writePrivate(join(folder, summaryFile), `${summary.join('\n')}\n`);
  const file = join(to.dir, `${to.name}.tar.gz`);
  await create({ file, cwd: folder, prefix: to.name, gzip: true, portable: true }, [...files, summaryFile]);
  return file;
}
