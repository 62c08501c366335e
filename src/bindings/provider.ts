// The provider releases that the `*.schema.json` and `*.rules.json` files describe, trimmed to the types in use.
export const ibmProvider = { name: 'ibm', source: 'IBM-Cloud/ibm', version: '2.5.0' } as const;
export const vsphereProvider = { name: 'vsphere', source: 'vmware/vsphere', version: '2.15.0' } as const;
export const dnsProvider = { name: 'dns', source: 'hashicorp/dns', version: '3.5.0' } as const;
