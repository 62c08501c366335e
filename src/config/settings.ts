import { z } from 'zod';
import { ExitCode, InstallerError } from '../errors.js';
import { check } from './check.js';
import { oneOf, present, textWhere } from './fields.js';
import { quoted } from './problems.js';
import { type InstallConfig, lifecycles, type Settings } from './types.js';
import { parseYamlFile } from './yaml-file.js';

export type { Settings } from './types.js';

/** IBM allows 1000 on a resource, and the owner and stage tags take two. */
const mostTags = 998;

const tag = z
  .string({ error: 'must be text. Write key:value with no space after the colon, or put the tag in quotes' })
  .trim()
  .pipe(
    textWhere((value) => {
      if (value.length === 0 || value.length > 128) return `has ${value.length} characters. Use 1 to 128`;
      if (/[^\w .:-]/.test(value)) {
        return `${quoted(value)} has a character that IBM Cloud refuses. Use letters, digits, spaces, "_", "-", "." and ":"`;
      }
      return /^installer\./i.test(value)
        ? 'starts with "installer.", which is reserved. Choose another name'
        : undefined;
    }).toLowerCase(),
  );

const notPaths = 'must be a path or a list of paths. Name the files that "terraform output -json" wrote';
const paths = z.preprocess(
  (value) => [value].flat(),
  z.array(z.string({ error: notPaths }).min(1, { error: notPaths })).min(1, { error: notPaths }),
);

/** Reads installer.yaml. With no bytes, there is no such file. */
export function parseSettings(
  bytes: Uint8Array | undefined,
  file: string,
  { stages }: { stages: readonly string[] },
): Settings {
  const perStage = <Field extends z.ZodType>(field: Field) =>
    z.object(Object.fromEntries(stages.map((stage) => [stage, field.optional()]))).optional();
  const schema = z.object({
    tags: z.array(tag).optional(),
    lifecycles: perStage(oneOf(lifecycles)),
    outputs: perStage(paths),
    image: oneOf(['shared']).optional(),
  });

  const { data, problems } = parseYamlFile(bytes ?? new Uint8Array(), file);
  const given = check(schema, data, problems);
  const tags = [...new Set(present(given.tags))];
  if (tags.length > mostTags) problems.add(['tags'], `has ${tags.length} tags. Use at most ${mostTags}`);
  if (problems.found) throw problems.toError();
  // With no problem found, nothing was taken out.
  return { lifecycles: {}, outputs: {}, ...(given as Partial<Settings>), tags };
}

/** An image lives in a workspace, and one that we make goes with the cluster. */
export function refuseSharingWithoutWorkspace({ platform }: InstallConfig): void {
  if (platform.workspaceGuid) return;
  throw new InstallerError(ExitCode.config, 'installer.yaml has `image: shared`, which needs an existing workspace.', {
    next: 'Set platform.powervs.serviceInstanceGUID in install-config.yaml, or remove the setting.',
  });
}
