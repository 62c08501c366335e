import * as z from 'zod';
import { ExitCode, InstallerError } from '../errors.js';
import { check, valueAt } from './check.js';
import { oneOf, present, problemWithCharacters, textWhere } from './fields.js';
import { cidrWhere } from './networking.js';
import { quoted } from './problems.js';
import { type CommonConfig, lifecycles, type PowerVsConfig, type Settings } from './types.js';
import { resolveVsphereSettings, vsphereSettingsOf } from './vsphere/settings.js';
import { vsphereSettingsSchema } from './vsphere/settings-schema.js';
import type { VsphereConfig } from './vsphere/types.js';
import { parseYamlFile } from './yaml-file.js';

export type { Settings } from './types.js';

/** IBM allows 1000 on a resource, and the owner and stage tags take two. */
const mostTags = 998;
/** A security group takes 250 rules. */
const mostCidrs = 240;

const tagWhere = (longest: number, problemWith: (value: string) => string | undefined) =>
  z
    .string({ error: 'must be text. Write key:value with no space after the colon, or put the tag in quotes' })
    .trim()
    .pipe(
      textWhere((value) => {
        if (value.length === 0 || value.length > longest) return `has ${value.length} characters. Use 1 to ${longest}`;
        if (/^installer\./i.test(value)) return 'starts with "installer.", which is reserved. Choose another name';
        return problemWith(value);
      }),
    );

const ibmTag = tagWhere(128, (value) =>
  /[^\w .:-]/.test(value)
    ? `${quoted(value)} has a character that IBM Cloud refuses. Use letters, digits, spaces, "_", "-", "." and ":"`
    : undefined,
).transform((value) => value.toLowerCase());

const vsphereTag = tagWhere(255, problemWithCharacters);

const notPaths = 'must be a path or a list of paths. Name the files that "terraform output -json" wrote';
const path = z.string({ error: notPaths }).min(1, { error: notPaths });
const paths = z
  .union([path, z.array(path).min(1, { error: notPaths })], { error: notPaths })
  .transform((value) => [value].flat());

/** The descriptions are what editors show, through the JSON Schema. */
export function settingsSchema(stages: readonly string[], tag: z.ZodType<string> = ibmTag) {
  const perStage = <Field extends z.ZodType>(field: Field) =>
    z.object(Object.fromEntries(stages.map((stage) => [stage, field.optional()]))).optional();
  return z.object({
    tags: z.array(tag).optional().describe('Tags for every resource that takes them, such as team:payments'),
    lifecycles: perStage(oneOf(lifecycles)).describe('By stage, whether it is applied, only checked or left alone'),
    outputs: perStage(paths).describe('By stage that someone else made, the files of its `terraform output -json`'),
    apiAllowedCidrs: z.array(cidrWhere()).optional().describe('The only networks that may reach the API on port 6443'),
    image: oneOf(['shared']).optional().describe('Share the boot image between the clusters of an existing workspace'),
    vsphere: vsphereSettingsSchema().optional().describe('What a cluster on vSphere needs besides install-config.yaml'),
  });
}

/** Reads installer.yaml. With no bytes, there is no such file. With a config, the two must fit each other. */
export function parseSettings(
  bytes: Uint8Array | undefined,
  file: string,
  { stages, config }: { stages: readonly string[]; config?: CommonConfig | undefined },
): Settings {
  const { data, problems } = parseYamlFile(bytes ?? new Uint8Array(), file);
  const onVsphere = config ? config.platformName === 'vsphere' : Boolean(valueAt(data, 'vsphere'));
  const { vsphere: section, ...given } = check(settingsSchema(stages, onVsphere ? vsphereTag : ibmTag), data, problems);
  const tags = present(given.tags).filter(
    (tag, index, all) => all.findIndex((other) => other.toLowerCase() === tag.toLowerCase()) === index,
  );
  if (tags.length > mostTags) problems.add(['tags'], `has ${tags.length} tags. Use at most ${mostTags}`);
  const cidrs = given.apiAllowedCidrs?.length;
  if (cidrs === 0)
    problems.add(['apiAllowedCidrs'], 'is empty, which would admit nobody. List a network, or remove it');
  if (cidrs && cidrs > mostCidrs) problems.add(['apiAllowedCidrs'], `has ${cidrs} networks. Use at most ${mostCidrs}`);
  if (onVsphere && given.image) problems.add(['image'], 'is for Power VS. Remove it, and set vsphere.template');
  if (cidrs && section?.balancer?.external) {
    problems.add(
      ['apiAllowedCidrs'],
      'would have no effect beside vsphere.balancer.external. Remove it, and limit port 6443 on your balancer',
    );
  }
  if (!onVsphere && section) problems.add(['vsphere'], 'is set, but install-config.yaml is for Power VS. Remove it');
  const vsphereConfig = onVsphere ? (config as VsphereConfig | undefined) : undefined;
  const vsphere = onVsphere && section ? resolveVsphereSettings(section, vsphereConfig, problems) : undefined;
  if (problems.found) throw problems.toError();
  // With no problem found, nothing was taken out.
  const settings = { lifecycles: {}, outputs: {}, ...(given as Partial<Settings>), tags, vsphere };
  if (onVsphere && config) vsphereSettingsOf(settings);
  return settings;
}

/** An image lives in a workspace, and one that we make goes with the cluster. */
export function refuseSharingWithoutWorkspace({ platform }: PowerVsConfig): void {
  if (platform.workspaceGuid) return;
  throw new InstallerError(ExitCode.config, 'installer.yaml has `image: shared`, which needs an existing workspace.', {
    next: 'Set platform.powervs.serviceInstanceGUID in install-config.yaml, or remove the setting.',
  });
}
