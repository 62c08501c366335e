import { parse as parseIni } from 'ini';
import * as z from 'zod';
import type { VsphereConfig } from '../../../src/config/vsphere/types.js';
import { ExitCode, InstallerError, listed } from '../../../src/errors.js';
import type { Files } from '../../../src/openshift/files.js';
import { checked, infraIdIn, readManifest } from '../../../src/openshift/manifests.js';
import { ownNames } from '../../../src/vsphere/names.js';

/** What a vSphere cluster expects of its infrastructure, as its assets say. */
export interface VsphereFacts {
  infraId: string;
  /** `<cluster name>.<base domain>` */
  domain: string;
}

const providerPath = 'manifests/cloud-provider-config.yaml';
const providerSchema = z.object({ data: z.object({ config: z.string() }) });
/** Newer releases write YAML that names no folder, and that reads as an INI file without this section. */
const workspaceSchema = z.object({ Workspace: z.object({ folder: z.string().optional() }).optional() });
const dnsSchema = z.object({ spec: z.object({ baseDomain: z.string() }) });

export function readFacts(manifests: Files, config: VsphereConfig): VsphereFacts {
  const infraId = infraIdIn(manifests);
  const { baseDomain: domain } = readManifest(manifests, 'manifests/cluster-dns-02-config.yml', dnsSchema).spec;
  const { data } = readManifest(manifests, providerPath, providerSchema);
  const folder = checked(providerPath, parseIni(data.config), workspaceSchema).Workspace?.folder;
  const ownFolder = `/vm/${ownNames(infraId).folder}`;
  if (folder && !config.platform.failureDomains[0]?.folder && !folder.endsWith(ownFolder)) {
    throw new InstallerError(
      ExitCode.config,
      `${providerPath} names the folder ${folder}, and install-config.yaml does not.`,
      {
        next: 'Undo the edit. To use a folder that exists, name it in install-config.yaml and make new manifests.',
      },
    );
  }
  if (domain === config.domain) return { infraId, domain };
  throw new InstallerError(ExitCode.config, `The manifests are for ${domain}, and the config is for ${config.domain}.`);
}

/** With these, the cluster would make machines of its own, which have neither our addresses nor our records. */
const isMachineManifest = (path: string): boolean =>
  /^openshift\/99_openshift-(cluster-api_(master-machines|worker-machineset)-\d+|machine-api_master-control-plane-machine-set)\.yaml$/.test(
    path,
  );

export const withoutMachines = (manifests: Files): Files =>
  new Map([...manifests].filter(([path]) => !isMachineManifest(path)));

export function refuseMachines(manifests: Files): void {
  const paths = [...manifests.keys()].filter(isMachineManifest).sort();
  if (paths.length === 0) return;
  throw new InstallerError(
    ExitCode.config,
    listed('bootstrap.ign holds manifests with which the cluster would make machines of its own:', paths),
    { next: 'Delete them before `openshift-install create ignition-configs`, or start from the manifests.' },
  );
}
