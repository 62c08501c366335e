import { enableCompileCache } from 'node:module';
import { join } from 'node:path';
import envPaths from 'env-paths';

export const cacheDir = envPaths('installer', { suffix: '' }).cache;

/** Node's own place for this is the temporary folder, where another user could leave code for us to run. */
export const cacheCompiledCode = (): void => void enableCompileCache(join(cacheDir, 'node'));
