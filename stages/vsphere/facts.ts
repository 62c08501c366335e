import { parse as parseIni } from 'ini';
import * as z from 'zod';
import { ExitCode, InstallerError, listed } from '../../src/errors.js';
import type { Files } from '../../src/openshift/files.js';
import { checked, infraIdIn, readManifest } from '../../src/openshift/manifests.js';

/** What a vSphere cluster expects of its infrastructure, as its assets say. */
export interface VsphereFacts {
  infraId: string;
  /** `<cluster name>.<base domain>` */
  domain: string;
  /** The inventory path of the first failure domain's folder. Only the INI form of the cloud provider config has it. */
  folder?: string | undefined;
}

const providerPath = 'manifests/cloud-provider-config.yaml';
const providerSchema = z.object({ data: z.object({ config: z.string() }) });
/** The YAML form has no such section, and reads as an INI file without it. */
const workspaceSchema = z.object({ Workspace: z.object({ folder: z.string().optional() }).optional() });
const dnsSchema = z.object({ spec: z.object({ baseDomain: z.string() }) });

export function readFacts(manifests: Files): VsphereFacts {
  const { config } = readManifest(manifests, providerPath, providerSchema).data;
  return {
    infraId: infraIdIn(manifests),
    domain: readManifest(manifests, 'manifests/cluster-dns-02-config.yml', dnsSchema).spec.baseDomain,
    folder: checked(providerPath, parseIni(config), workspaceSchema).Workspace?.folder,
  };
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
