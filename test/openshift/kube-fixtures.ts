import sshpk from 'sshpk';
import { stringify } from 'yaml';

export const base64 = (text) => Buffer.from(text).toString('base64');

/** A self-signed certificate, which is therefore its own authority. */
export function identity(host) {
  const key = sshpk.generatePrivateKey('ecdsa');
  const cert = sshpk.createSelfSignedCertificate(sshpk.identityForHost(host), key, {
    validFrom: new Date(Date.now() - 60_000),
    lifetime: 3600,
    purposes: ['signature', 'ca', 'serverAuth', 'clientAuth'],
  });
  return { cert: cert.toString('pem'), key: key.toString('pkcs8') };
}

export function kubeconfigFor(server, ca, admin) {
  return stringify({
    clusters: [{ name: 'demo', cluster: { server, 'certificate-authority-data': base64(ca) } }],
    users: [
      { name: 'admin', user: { 'client-certificate-data': base64(admin.cert), 'client-key-data': base64(admin.key) } },
    ],
    contexts: [{ name: 'admin', context: { cluster: 'demo', user: 'admin' } }],
    'current-context': 'admin',
  });
}

/** With a time-out of 0, a wait looks exactly once. */
export function paceOf(timeoutMs, waitingFor = (_what) => {}, signal = new AbortController().signal) {
  return { signal, interval: () => 5, timeoutMs, waitingFor };
}

export function conditions(statuses, extra = {}) {
  const all = Object.entries(statuses).map(([type, status]) => ({
    type,
    status,
    lastTransitionTime: '2020-01-01T00:00:00Z',
    ...extra,
  }));
  return { conditions: all };
}
