import { isIPv4 } from 'node:net';
import { ExitCode, InstallerError } from '../../../src/errors.js';
import { proxyFor } from '../../../src/proxy.js';
import type { Services } from '../declare.js';
import { dnsUpdatesOf, siteOf } from '../network/site.js';
import type { NetworkValues } from '../network/values.js';

type Setup = NetworkValues['balancer_setup'];
type Files = Pick<Services, 'config' | 'settings'>;

/** A release of HAProxy's long-term branch. */
export const defaultImage = 'docker.io/library/haproxy:3.2.23-alpine';

export function balancerSetup(files: Files): Setup {
  const { nameservers, balancer } = siteOf(files);
  const { apiAllowedCidrs } = files.settings;
  const image = balancer.image ?? defaultImage;
  const proxy = proxyToPull(image, files);
  // The name servers remember for long that a worker had no record. The server that takes updates knows at once.
  const updated = dnsUpdatesOf(files)?.server;
  const servers = [...nameservers.map((host) => ({ host, port: 53 })), ...(updated ? [updated] : [])];
  return {
    image,
    resolvers: [...new Set(servers.filter(({ host }) => isIPv4(host)).map(({ host, port }) => `${host}:${port}`))],
    trustBundle: files.config.additionalTrustBundle ?? [],
    ...(apiAllowedCidrs && { apiAllowedCidrs }),
    ...(proxy && { proxy }),
  };
}

function proxyToPull(image: string, { config: { proxy } }: Files): Setup['proxy'] {
  const env = { HTTPS_PROXY: proxy?.httpsProxy, NO_PROXY: proxy?.noProxy ?? '' };
  const registry = /^([^/]*[.:][^/]*)\//.exec(image)?.[1] ?? 'docker.io';
  const [host = '', port = 443] = registry.toLowerCase().split(':');
  const via = proxyFor(env, { host, port: Number(port) });
  if (!via?.username && !via?.password) return via && { ...env, HTTPS_PROXY: via.origin };
  throw new InstallerError(
    ExitCode.config,
    `The balancer would pull ${image} through a proxy that needs a password, and that would end up in Terraform's state.`,
    {
      next: 'Set vsphere.balancer.image to a copy in a registry that proxy.noProxy names, or use a balancer of your own with vsphere.balancer.external.',
    },
  );
}
