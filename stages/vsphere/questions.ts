import { stringify } from 'yaml';
import { cidrWhere } from '../../src/config/networking.js';
import { architecture, inventoryName, vcenterHost } from '../../src/config/vsphere/schema.js';
import { address, addressRange } from '../../src/config/vsphere/settings-schema.js';
import type { Questionnaire } from '../driver.js';

const name = inventoryName('Give a name or an inventory path');

const otherDns = `  # To have the records made for you, through RFC 2136, with the key's secret in DNS_UPDATE_KEYSECRET:
  # dns:
  #   server: 192.0.2.53
  #   keyName: installer
`;

/** The password is not asked for, so that no file holds it: it comes from VSPHERE_PASSWORD. */
export const questionnaire: Questionnaire = {
  questions: {
    vcenter: { label: 'vCenter host name', schema: vcenterHost() },
    vcenterUser: { label: 'vCenter user', schema: name },
    datacenter: { label: 'Datacenter', schema: name },
    computeCluster: { label: 'Compute cluster', schema: name },
    datastore: { label: 'Datastore', schema: name },
    portGroup: { label: 'Network (port group)', schema: name },
    template: { label: 'RHCOS, FCOS or SCOS template', schema: name },
    machineNetwork: { label: "That network's CIDR", schema: cidrWhere() },
    gateway: { label: 'Its gateway', schema: address('Give the gateway') },
    nameserver: { label: 'Name server', schema: address('Give a DNS server') },
    addressRange: { label: 'Free addresses for the machines (FIRST-LAST)', schema: addressRange() },
  },
  // The defaults that people most often change are written out.
  fields({
    vcenter: server,
    vcenterUser: user,
    datacenter = '',
    computeCluster,
    datastore,
    portGroup,
    machineNetwork,
  }) {
    const pool = { architecture, replicas: 3 };
    const path = (folder: string, given = ''): string =>
      given.startsWith('/') ? given : `/${datacenter.replace(/^\//, '')}/${folder}/${given}`;
    const topology = {
      datacenter,
      computeCluster: path('host', computeCluster),
      datastore: path('datastore', datastore),
      networks: [portGroup],
    };
    return {
      platform: {
        vsphere: {
          vcenters: [{ server, user, datacenters: [datacenter] }],
          failureDomains: [{ name: 'main', region: 'main', zone: 'main', server, topology }],
        },
      },
      controlPlane: { name: 'master', ...pool },
      compute: [{ name: 'worker', ...pool }],
      networking: { machineNetwork: [{ cidr: machineNetwork }] },
    };
  },
  settings({ template, gateway, nameserver, addressRange: range }) {
    const vsphere = { template, gateway, nameservers: [nameserver], addresses: { range }, dns: 'external' };
    return stringify({ vsphere }, { lineWidth: 0 }) + otherDns;
  },
};
