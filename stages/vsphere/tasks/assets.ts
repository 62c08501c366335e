import * as z from 'zod';
import { vsphereSettingsOf } from '../../../src/config/vsphere/settings.js';
import type { VspherePool } from '../../../src/config/vsphere/types.js';
import { ExitCode, InstallerError } from '../../../src/errors.js';
import { parseJson } from '../../../src/json.js';
import type { Files } from '../../../src/openshift/files.js';
import { ignitionHash } from '../../../src/openshift/ignition.js';
import { fileIn } from '../../../src/openshift/layout.js';
import { ensureIgnition, ignitionTask, manifestsTask } from '../../asset-tasks.js';
import { serverOf } from '../access/login.js';
import type { VsphereFacts } from '../assets/read-facts.js';
import { type Services, task } from '../declare.js';
import type { Cluster } from '../values.js';

export const manifests = task({
  ...manifestsTask,
  inputs: [],
  outputs: ['cluster'],
  async run(_, session) {
    const { assets } = session;
    return { cluster: clusterOf(await assets.factsIn(await assets.ensureManifests()), session) };
  },
});

export function clusterOf({ infraId, domain }: VsphereFacts, { config, settings }: Services): Cluster {
  const { platform, machineNetwork, sshKeys, controlPlane, compute } = config;
  const { gateway, nameservers, insecure, interface: nic } = vsphereSettingsOf(settings);
  return {
    ...{ infraId, domain, insecure, machineNetwork, gateway, nameservers, sshKeys },
    server: serverOf(config),
    interface: nic,
    diskType: platform.diskType,
    tagIds: Object.fromEntries(platform.failureDomains.map(({ name, tagIds }) => [name, tagIds])),
    controlPlane: poolOf(controlPlane),
    compute: poolOf(compute),
  };
}

const poolOf = ({ cpus, coresPerSocket, memoryMB, diskSizeGB, zones }: VspherePool): Cluster['compute'] => ({
  cpus,
  coresPerSocket,
  memoryMiB: memoryMB,
  diskGiB: diskSizeGB,
  failureDomains: zones,
});

export const ignition = task({
  ...ignitionTask,
  inputs: ['cluster'],
  outputs: ['ignition_hash', 'master_ignition', 'worker_ignition'],
  async run(_, session) {
    // Later workers need a new worker.ign once the machine config server has a new authority.
    const fixed = ['bootstrap.ign', 'master.ign'];
    const files = await ensureIgnition(session, ['bootstrap-source', 'bootstrap', 'cluster', 'workers'], fixed);
    return {
      ignition_hash: ignitionHash(fileIn(files, 'bootstrap.ign')),
      master_ignition: pointerIn(files, 'master.ign'),
      worker_ignition: pointerIn(files, 'worker.ign'),
    };
  },
});

const proxySchema = z.object({
  ignition: z.object({ proxy: z.object({ httpProxy: z.string().nullish(), httpsProxy: z.string().nullish() }) }),
});

/** These configs go into Terraform's state. As openshift-install writes them, they hold no secret. */
export function pointerIn(files: Files, name: string): string {
  const content = fileIn(files, name);
  const urls = Object.values(parseJson(content, proxySchema)?.ignition.proxy ?? {});
  if (!urls.some((url) => url?.includes('@'))) return content.toString();
  throw new InstallerError(
    ExitCode.config,
    `${name} holds a proxy's credentials, which would end up in Terraform's state.`,
    {
      next: 'Take `ignition.proxy` out of it. A node fetches its config from api-int directly, and that has the proxy of install-config.yaml.',
    },
  );
}
