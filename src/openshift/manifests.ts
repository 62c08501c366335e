import { parseAllDocuments } from 'yaml';
import * as z from 'zod';
import { ExitCode, InstallerError, listed } from '../errors.js';
import type { Files } from './files.js';

/** The objects in a manifest. YAML's own messages quote the text, which may be a secret. */
export function objectsIn(path: string, content: Buffer): unknown[] {
  return parseAllDocuments(content.toString()).map((document) => {
    const [error] = document.errors;
    if (!error) return document.toJS();
    throw new InstallerError(ExitCode.config, `${path}:${error.linePos?.[0].line}: not valid YAML (${error.code}).`);
  });
}

export function readManifest<T>(manifests: Files, path: string, schema: z.ZodType<T>): T {
  const content = manifests.get(path);
  if (!content)
    throw new InstallerError(ExitCode.config, `The assets lack ${path}, which names what the cluster needs.`);
  return checked(path, objectsIn(path, content)[0], schema);
}

export function checked<T>(source: string, value: unknown, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const problems = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new InstallerError(ExitCode.config, listed(`Cannot use ${source}:`, problems));
}

export const infrastructurePath = 'manifests/cluster-infrastructure-02-config.yml';

export function infraIdIn(manifests: Files): string {
  const schema = z.object({ status: z.object({ infrastructureName: z.string().regex(/^[a-z0-9][a-z0-9-]+$/) }) });
  return readManifest(manifests, infrastructurePath, schema).status.infrastructureName;
}

export const configCopyPath = 'manifests/cluster-config.yaml';

/** The install-config as openshift-install saw it, less the pull secret. */
export function configCopyIn(manifests: Files): Buffer {
  const schema = z.object({ data: z.object({ 'install-config': z.string() }) });
  return Buffer.from(readManifest(manifests, configCopyPath, schema).data['install-config']);
}
