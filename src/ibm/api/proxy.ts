import { proxyFor } from '../../http.js';

/**
 * The `proxy` option of IBM's SDKs. Left to themselves they take a bare host:port for a TLS proxy, and send its password
 * still percent-encoded, so a setting that works for Terraform would fail here.
 */
export function proxyOption(serviceUrl: string) {
  const { protocol, hostname, port } = new URL(serviceUrl);
  const via = protocol === 'https:' && proxyFor(process.env, { host: hostname, port: Number(port || 443) });
  if (!via) return false;
  return {
    protocol: via.protocol,
    host: via.hostname,
    port: Number(via.port || (via.protocol === 'https:' ? 443 : 80)),
    ...(via.username && {
      auth: { username: decodeURIComponent(via.username), password: decodeURIComponent(via.password) },
    }),
  };
}
