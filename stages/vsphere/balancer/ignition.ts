import type { NetworkValues } from '../network/values.js';
import type { Cluster } from '../values.js';
import { type Balancing, haproxyConfig } from './haproxy.js';

export type Balancer = Balancing & NetworkValues['balancer_setup'] & { sshKeys: string[] };

export function balancerOf({
  cluster: { domain, machineNetwork, sshKeys },
  addresses: { balancer, controlPlane },
  balancer_setup: setup,
}: { cluster: Cluster } & Pick<NetworkValues, 'addresses' | 'balancer_setup'>): Balancer {
  return { ...setup, domain, machineNetwork, sshKeys, address: balancer, controlPlane };
}

/** What a machine's Ignition config holds beyond its name and address. */
export interface Additions {
  files: { path: string; mode: number; text: string }[];
  units: { name: string; enabled: true; contents: string }[];
  sshKeys: string[];
}

const configPath = '/etc/haproxy/haproxy.cfg';

export function balancerAdditions(balancer: Balancer): Additions {
  const { sshKeys, trustBundle } = balancer;
  const files = {
    [configPath]: haproxyConfig(balancer),
    // Fedora CoreOS would reboot for each update, and take the API with it.
    '/etc/zincati/config.d/90-no-updates.toml': '[updates]\nenabled = false\n',
    ...(trustBundle.length > 0 && {
      '/etc/pki/ca-trust/source/anchors/install-config.pem': trustBundle.map((pem) => `${pem.trim()}\n`).join(''),
    }),
  };
  return {
    files: Object.entries(files).map(([path, text]) => ({ path, mode: 0o644, text })),
    units: [{ name: 'haproxy.service', enabled: true, contents: unit(balancer) }],
    // Ignition refuses a list that repeats an entry.
    sshKeys: [...new Set(sshKeys)],
  };
}

/** systemd expands `%` even inside quotes. */
const quoted = (text: string): string => JSON.stringify(text).replaceAll('%', '%%');

function unit({ image, proxy }: Balancer): string {
  const environment = Object.entries(proxy ?? {}).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`);
  const run = [
    '/usr/bin/podman run --name haproxy --replace --rm --pull missing --network host --http-proxy=false',
    // Podman gives an added capability to the image's own user too, so 80 and 443 need no root.
    '--cap-drop all --cap-add NET_BIND_SERVICE --read-only',
    // HAProxy sets its limit on connections by this.
    '--ulimit nofile=65536:65536',
    // The image's own signal waits for every connection to end, and watches never do.
    '--stop-signal SIGTERM',
    `--volume ${configPath}:${configPath}:ro,Z`,
    `--entrypoint haproxy ${quoted(image)} -W -db -f ${configPath}`,
  ];
  return [
    '[Unit]',
    "Description=The cluster's load balancer",
    'Wants=network-online.target',
    'After=network-online.target',
    'StartLimitIntervalSec=0',
    '',
    '[Service]',
    ...environment,
    `ExecStart=${run.join(' ')}`,
    'ExecStop=/usr/bin/podman stop --ignore haproxy',
    'Restart=always',
    'RestartSec=5',
    '',
    '[Install]',
    'WantedBy=multi-user.target',
    '',
  ].join('\n');
}
