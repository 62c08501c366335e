import { parse as parseIni } from 'ini';
import { parse } from 'yaml';
import * as z from 'zod';
import type { Blueprint as Common, Manifests } from '../blueprint.js';

const providerSpec = z.object({
  userDataSecret: z.object({ name: z.string() }),
  template: z.string(),
  workspace: z.object({ datacenter: z.string(), folder: z.string(), resourcePool: z.string() }),
});
export type MachineTemplate = z.infer<typeof providerSpec> & { userData: string };

const topology = z.object({ datacenter: z.string(), datastore: z.string(), folder: z.string().optional() });
const installConfig = z.object({
  platform: z.object({ vsphere: z.object({ failureDomains: z.array(z.object({ server: z.string(), topology })) }) }),
});
const templatePath = z.string().regex(/^\/.*?\/vm\/.*?/, 'Infrastructure cluster takes a template only by its path');
/** The rule is that of the API's definition. A bootstrap machine tries without end to create an object that breaks it. */
const infrastructureSpec = z.object({
  platformSpec: z.object({
    vsphere: z.object({
      failureDomains: z.array(z.object({ topology: z.object({ template: templatePath }) })).optional(),
    }),
  }),
});
const labels = z.object({ region: z.string(), zone: z.string() }).optional();
const yamlConfig = z.object({ labels });
const iniConfig = z.object({ Labels: labels, Workspace: z.object({ datacenter: z.string(), folder: z.string() }) });

export type Blueprint = ReturnType<typeof describe>;

export function describe(common: Common, manifests: Manifests) {
  const text = manifests.setting('openshift-config/cloud-provider-config', 'config');
  const ini = text.startsWith('[') ? iniConfig.parse(parseIni(text)) : undefined;
  const { failureDomains } = manifests.installConfig(installConfig).platform.vsphere;
  const server = failureDomains[0]?.server ?? '';
  const credential = (key: string) => manifests.secret('kube-system/vsphere-creds', `${server}.${key}`) ?? '';
  const scheduler = z.object({ mastersSchedulable: z.boolean() }).parse(manifests.one('Scheduler', 'cluster').spec);
  infrastructureSpec.parse(manifests.one('Infrastructure', 'cluster').spec);
  const status = z
    .object({ infrastructureTopology: z.string() })
    .parse(manifests.one('Infrastructure', 'cluster').status);
  return {
    ...common,
    ...manifests.machines(providerSpec),
    ...scheduler,
    hasControlPlaneSet: manifests.all('ControlPlaneMachineSet').length > 0,
    routerCount: status.infrastructureTopology === 'SingleReplica' ? 1 : 2,
    login: { server, user: credential('username'), password: credential('password') },
    /** The tag categories that give a node its region and zone. */
    labels: ini ? ini.Labels : yamlConfig.parse(parse(text)).labels,
    datastores: failureDomains.map(({ topology }) => topology.datastore),
    folders: failureDomains.map(({ topology: { datacenter, folder } }, index) =>
      ini && index === 0 ? ini.Workspace.folder : folder || `/${datacenter}/vm/${common.infraId}`,
    ),
  };
}
