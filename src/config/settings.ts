import * as z from 'zod';
import { ExitCode, InstallerError } from '../errors.js';
import { check } from './check.js';
import { oneOf, present, textWhere } from './fields.js';
import { cidrWhere } from './networking.js';
import { quoted } from './problems.js';
import { type InstallConfig, lifecycles, type Settings } from './types.js';
import { parseYamlFile } from './yaml-file.js';

export type { Settings } from './types.js';

/** IBM allows 1000 on a resource, and the owner and stage tags take two. */
const mostTags = 998;
/** A security group takes 250 rules. */
const mostCidrs = 240;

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
const path = z.string({ error: notPaths }).min(1, { error: notPaths });
const paths = z
  .union([path, z.array(path).min(1, { error: notPaths })], { error: notPaths })
  .transform((value) => [value].flat());

/** The descriptions are what editors show, through the JSON Schema. */
export function settingsSchema(stages: readonly string[]) {
  const perStage = <Field extends z.ZodType>(field: Field) =>
    z.object(Object.fromEntries(stages.map((stage) => [stage, field.optional()]))).optional();
  return z.object({
    tags: z.array(tag).optional().describe('Tags for every resource that takes them, such as team:payments'),
    lifecycles: perStage(oneOf(lifecycles)).describe('By stage, whether it is applied, only checked or left alone'),
    outputs: perStage(paths).describe('By stage that someone else made, the files of its `terraform output -json`'),
    apiAllowedCidrs: z.array(cidrWhere()).optional().describe('The only networks that may reach the API on port 6443'),
    image: oneOf(['shared']).optional().describe('Share the boot image between the clusters of an existing workspace'),
  });
}

/** Reads installer.yaml. With no bytes, there is no such file. */
export function parseSettings(
  bytes: Uint8Array | undefined,
  file: string,
  { stages }: { stages: readonly string[] },
): Settings {
  const { data, problems } = parseYamlFile(bytes ?? new Uint8Array(), file);
  const given = check(settingsSchema(stages), data, problems);
  const tags = [...new Set(present(given.tags))];
  if (tags.length > mostTags) problems.add(['tags'], `has ${tags.length} tags. Use at most ${mostTags}`);
  const cidrs = given.apiAllowedCidrs?.length;
  if (cidrs === 0)
    problems.add(['apiAllowedCidrs'], 'is empty, which would admit nobody. List a network, or remove it');
  if (cidrs && cidrs > mostCidrs) problems.add(['apiAllowedCidrs'], `has ${cidrs} networks. Use at most ${mostCidrs}`);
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
