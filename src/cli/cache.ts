import { enableCompileCache, flushCompileCache } from 'node:module';
import { join } from 'node:path';
import envPaths from 'env-paths';

export const cacheDir = envPaths('installer', { suffix: '' }).cache;

export function cacheCompiledCode(): void {
  // Node's own place for this is the temporary folder, where another user could leave code for us to run.
  enableCompileCache(join(cacheDir, 'node'));
  // Node would write it after our signal handlers have gone, and die of a file size limit.
  process.on('exit', () => flushCompileCache());
}
