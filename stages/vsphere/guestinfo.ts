import ipaddr from 'ipaddr.js';
import { configKey } from '../../src/vsphere/names.js';
import type { Additions } from './balancer/ignition.js';
import type { Cluster } from './values.js';

// What a machine is told through vSphere's guestinfo: its name, its address and its Ignition config.

export type Network = Pick<Cluster, 'domain' | 'machineNetwork' | 'gateway' | 'nameservers' | 'interface'>;

export interface Host {
  /** Such as `master-0`. */
  name: string;
  address: string;
}

export const encodingKey = `${configKey}.encoding`;

export const dataUrl = (base64: string): string => `data:;base64,${base64}`;
export const dataUrlOf = (content: string | Buffer): string => dataUrl(Buffer.from(content).toString('base64'));

const version = '3.2.0';
const file = (path: string, mode: number, text: string) => ({
  path,
  mode,
  overwrite: true,
  contents: { source: dataUrlOf(text) },
});

/** The Ignition config of a role that openshift-install makes none for. */
export function roleConfigOf({ files, units, sshKeys }: Additions): string {
  return JSON.stringify({
    ignition: { version },
    passwd: { users: [{ name: 'core', sshAuthorizedKeys: sshKeys }] },
    storage: { files: files.map(({ path, mode, text }) => file(path, mode, text)) },
    systemd: { units },
  });
}

/** The kernel arguments count in the initramfs, where Ignition fetches the node's config with no DHCP. */
export function identityOf({ name, address }: Host, network: Network): Record<string, string> {
  const hostName = `${name}.${network.domain}`;
  const mask = ipaddr.IPv4.subnetMaskFromPrefixLength(prefixOf(network));
  return {
    'guestinfo.hostname': hostName,
    'guestinfo.afterburn.initrd.network-kargs': [
      `ip=${address}::${network.gateway}:${mask}:${hostName}:${network.interface ?? ''}:none`,
      ...network.nameservers.map((server) => `nameserver=${server}`),
    ].join(' '),
  };
}

/** An Ignition config that merges the role's from `source`, and keeps the name and the address for every later boot. */
export function ignitionFor(host: Host, network: Network, source: string): object {
  return {
    ignition: { version, config: { merge: [{ source }] } },
    storage: {
      files: [
        file('/etc/hostname', 0o644, `${host.name}.${network.domain}\n`),
        // NetworkManager ignores a keyfile that others can read.
        file('/etc/NetworkManager/system-connections/machine-network.nmconnection', 0o600, keyfileOf(host, network)),
      ],
    },
  };
}

/** With no `interface-name` it goes to the machine's one NIC, whose name depends on the firmware and hardware version. */
function keyfileOf({ address }: Host, network: Network): string {
  return [
    '[connection]',
    'id=machine-network',
    'type=ethernet',
    ...(network.interface ? [`interface-name=${network.interface}`] : []),
    '',
    '[ipv4]',
    'method=manual',
    `address1=${address}/${prefixOf(network)},${network.gateway}`,
    `dns=${network.nameservers.map((server) => `${server};`).join('')}`,
    `dns-search=${network.domain};`,
    'may-fail=false',
    '',
    '[ipv6]',
    'method=disabled',
    '',
  ].join('\n');
}

const prefixOf = ({ machineNetwork }: Network): number => ipaddr.IPv4.parseCIDR(machineNetwork)[1];
