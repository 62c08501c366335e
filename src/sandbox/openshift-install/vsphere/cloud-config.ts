import { type Inputs, toYaml } from '../assets.js';
import type { Config } from './config.js';
import { folderOf } from './machines.js';

const labels = { region: 'openshift-region', zone: 'openshift-zone' };

/** YAML came with support for several vCenters. Unlike the INI before it, it names no folder. */
export const cloudProviderConfig = (inputs: Inputs<Config>): string =>
  inputs.release.minor >= 18 ? asYaml(inputs) : asIni(inputs);

function asYaml({ config }: Inputs<Config>): string {
  const { vcenters, failureDomains } = config.platform.vsphere;
  return toYaml({
    global: { secretName: 'vsphere-creds', secretNamespace: 'kube-system', insecureFlag: true },
    vcenter: Object.fromEntries(
      vcenters.map(({ server, port, datacenters }) => [server, { server, port: port || 443, datacenters }]),
    ),
    labels: failureDomains.length > 1 ? labels : undefined,
  });
}

function section(title: string, values: Record<string, string | number | undefined>): string {
  const lines = Object.entries(values).flatMap(([key, value]) =>
    value ? `${key} = ${JSON.stringify(String(value))}\n` : [],
  );
  return `[${title}]\n${lines.join('')}\n`;
}

function asIni(inputs: Inputs<Config>): string {
  const { vcenters, failureDomains } = inputs.config.platform.vsphere;
  return [
    section('Global', { 'secret-name': 'vsphere-creds', 'secret-namespace': 'kube-system', 'insecure-flag': 1 }),
    ...vcenters.map(({ server, port, datacenters }) =>
      section(`VirtualCenter "${server}"`, { port, datacenters: datacenters.join(',') }),
    ),
    ...failureDomains.slice(0, 1).map((first) =>
      section('Workspace', {
        server: first.server,
        datacenter: first.topology.datacenter,
        'default-datastore': first.topology.datastore,
        folder: folderOf(inputs, first),
        'resourcepool-path': first.topology.resourcePool,
      }),
    ),
    failureDomains.length > 1 ? section('Labels', labels) : '',
  ].join('');
}
