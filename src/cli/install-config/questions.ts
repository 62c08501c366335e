import { homedir } from 'node:os';
import type * as z from 'zod';
import { pullSecret, sshKey } from '../../config/credentials.js';
import { text } from '../../config/fields.js';
import { baseDomain, clusterName } from '../../config/install-config.js';
import { zoneName } from '../../config/platform.js';
import { readUserFile } from '../../config/read-file.js';
import { type Region, regionNamed, regionOfZone, stemOfZone } from '../../config/regions.js';
import { decodeText } from '../../config/yaml-file.js';
import { ExitCode, InstallerError } from '../../errors.js';
import type { IbmCloud } from '../../ibm/cloud.js';

export interface Question {
  flag: string;
  label: string;
  /** What the answer must be, or the content of the file that it names. */
  schema: z.ZodType<string>;
  isFile?: true;
  /** What the account has to choose from. */
  offer?: { list(cloud: IbmCloud): Promise<string[]>; ifNone: string };
}

/** Also for a zone that is newer than the table. */
export const regionFor = (zone: string): Region | undefined => regionOfZone(zone) ?? regionNamed(stemOfZone(zone));

/** By their flags' names in `Options`, in the order that they are asked. */
export const questions = {
  name: { flag: '--name', label: 'Cluster name', schema: clusterName },
  zone: {
    flag: '--zone',
    label: 'Power VS zone',
    schema: zoneName.refine(regionFor, 'is in no region that the installer knows'),
    offer: {
      list: async (cloud) => (await cloud.zones.usable()).filter(regionFor),
      ifNone: 'IBM Cloud lists no active zone with a Power Edge Router.',
    },
  },
  resourceGroup: {
    flag: '--resource-group',
    label: 'Resource group',
    schema: text,
    offer: {
      list: (cloud) => cloud.resources.groupNames(),
      ifNone: 'The API key can see no resource group. Give it the Viewer role on one.',
    },
  },
  baseDomain: {
    flag: '--base-domain',
    label: 'Base domain',
    schema: baseDomain,
    offer: {
      async list(cloud) {
        const instances = (await cloud.resources.instances('internet-svcs')).filter(({ state }) => state === 'active');
        return (await Promise.all(instances.map(({ crn }) => cloud.cis.zones(crn)))).flat().map(({ name }) => name);
      },
      ifNone: 'The account has no DNS zone in Cloud Internet Services. Add your domain there.',
    },
  },
  sshKeyFile: { flag: '--ssh-key-file', label: 'Path of your SSH public key', schema: sshKey, isFile: true },
  pullSecretFile: { flag: '--pull-secret-file', label: 'Path of your pull secret', schema: pullSecret, isFile: true },
} satisfies Record<string, Question>;

export type Answers = Record<keyof typeof questions, string>;

/** The value for the config. No error repeats a path, which may be the secret itself, pasted by mistake. */
export async function valueFor({ flag, schema, isFile }: Question, answer: string): Promise<string> {
  const refuse = (problem: string): never => {
    throw new InstallerError(ExitCode.config, `${flag}: ${problem}.`);
  };
  if (answer.trim() === '') refuse('is empty');
  const given = isFile
    ? ((await contentOf(answer, flag)) ?? refuse('is not the path of a file that can be read'))
    : answer;
  const { data, error } = schema.safeParse(given.trim());
  // The schemas advise someone who edits the config by hand.
  return data ?? refuse(`${isFile ? 'the file ' : ''}${error?.issues[0]?.message.replace(/\. Paste .*/, '')}`);
}

async function contentOf(path: string, flag: string): Promise<string | undefined> {
  // No shell has expanded what is typed at a prompt.
  const content = await readUserFile(path.trim().replace(/^~(?=\/)/, homedir)).catch(() => undefined);
  return content && decodeText(content, `${flag}: the file`);
}
