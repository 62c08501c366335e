/** These open nothing but a sandbox. vCenter takes the password for any user. */
export const sandboxSecrets = {
  VSPHERE_PASSWORD: 'sandbox-vcenter-password',
  DNS_UPDATE_KEYSECRET: Buffer.from('sandbox-dns-update-key-secret-00').toString('base64'),
  PHPIPAM_TOKEN: 'sandbox-phpipam-token-0000000000',
} as const;

/** How to reach the sandbox's vCenter, DNS server and phpIPAM. */
export interface SiteAccess {
  /** The CA, in PEM, of the certificates that vCenter and phpIPAM show behind the sandbox's proxy. */
  ca: string;
  caFile: string;
  /** The loopback port, for UDP and TCP, of each name server by its `address:port`. */
  dnsPorts: Record<string, number>;
  /** `sandboxSecrets`, and the real providers' other variables for the last config: server, user, key name. */
  env: Record<string, string>;
}
