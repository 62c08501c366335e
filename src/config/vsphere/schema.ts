import ipaddr from 'ipaddr.js';
import * as z from 'zod';
import type { Checked } from '../check.js';
import { commonSchema, otherPlatforms } from '../common.js';
import {
  isDomain,
  oneOf,
  passedOn,
  problemWithCharacters,
  refused,
  text,
  textWhere,
  unsupportedOn,
  wholeNumber,
} from '../fields.js';
import { cidrWhere, networkingSchema } from '../networking.js';
import { poolSchemas } from '../pools.js';
import { quoted } from '../problems.js';
import { diskTypes } from './types.js';

export const architecture = 'amd64';

export const isAddress = (value: string): boolean => ipaddr.IPv4.isValidFourPartDecimal(value);

export const isHost = (value: string): boolean => (/^[\d.]+$/.test(value) ? isAddress(value) : isDomain(value));

export const inventoryName = (fix: string): z.ZodString => textWhere(problemWithCharacters).describe(fix);

export const vcenterHost = (): z.ZodString =>
  textWhere((value) =>
    isHost(value)
      ? undefined
      : `${quoted(value)} is not a host. Write a lower-case DNS name or an IPv4 address, with no scheme, port or path`,
  ).describe('Name the vCenter, such as vcenter.example.com');

/** As in Go, 0 means unset. */
const sizeSchema = () =>
  z.object({
    cpus: wholeNumber(0).optional(),
    coresPerSocket: wholeNumber(0).optional(),
    memoryMB: wholeNumber(0).optional(),
    osDisk: z.object({ diskSizeGB: wholeNumber(0).optional() }).optional(),
    zones: z.array(text).optional(),
    dataDisks: refused('is not supported: a machine gets one disk. Remove it, and size osDisk.diskSizeGB'),
  });

function failureDomainSchema() {
  const tagId = textWhere((value) =>
    /^urn:vmomi:InventoryServiceTag:[\da-fA-F]{8}(-[\da-fA-F]{4}){3}-[\da-fA-F]{12}:[^:\s]+$/.test(value)
      ? undefined
      : 'is not the ID of a tag. Write urn:vmomi:InventoryServiceTag:<UUID>:GLOBAL',
  );
  const name = inventoryName('Give a name or an inventory path');
  return z.object({
    name: inventoryName('Name the failure domain'),
    region: inventoryName('Give the tag of its datacenter in the category openshift-region'),
    zone: inventoryName('Give the tag of its compute cluster in the category openshift-zone'),
    server: text.optional(),
    regionType: oneOf(['Datacenter']).optional(),
    zoneType: oneOf(['ComputeCluster']).optional(),
    topology: z.object({
      datacenter: name.optional(),
      computeCluster: name.optional(),
      datastore: name,
      networks: z.array(name.optional()).optional(),
      resourcePool: name.optional(),
      folder: name.optional(),
      template: name.optional(),
      tagIDs: z.array(tagId).optional(),
      hostGroup: refused('is not supported: a zone is a whole compute cluster. Remove it'),
    }),
  });
}

function platformSchema() {
  const name = inventoryName('Give a name or an inventory path');
  const vips = refused("is not supported: nodes would use a VIP and bypass the cluster's load balancer. Remove it");
  const vcenter = z.object({
    server: vcenterHost(),
    port: wholeNumber(0).optional(),
    user: name.optional(),
    password: text.optional(),
    datacenters: z.array(name),
  });
  return z.object({
    vcenters: z.array(vcenter).optional(),
    failureDomains: z.array(failureDomainSchema()).optional(),
    defaultMachinePlatform: sizeSchema().optional(),
    diskType: oneOf(diskTypes).optional(),
    // The cluster acts on these itself.
    loadBalancer: z.object({ type: oneOf(['UserManaged']).optional() }).optional(),
    dnsRecordsType: passedOn,
    nodeNetworking: passedOn,

    // The flat form.
    vCenter: vcenterHost().optional(),
    username: name.optional(),
    password: text.optional(),
    datacenter: name.optional(),
    cluster: name.optional(),
    defaultDatastore: name.optional(),
    network: name.optional(),
    resourcePool: name.optional(),
    folder: name.optional(),

    apiVIPs: vips,
    ingressVIPs: vips,
    apiVIP: vips,
    ingressVIP: vips,
    hosts: refused('is not supported. Remove it, and give the addresses under vsphere.addresses in installer.yaml'),
    clusterOSImage: refused('is not supported. Import the image as a template, and name that in installer.yaml'),
  });
}

/** Built on demand, so that a run on another platform does not pay for it. */
export function configSchema() {
  const pools = poolSchemas('vSphere', architecture, z.object({ vsphere: sizeSchema().optional() }));
  const machineCidr = cidrWhere((prefix) =>
    prefix > 29 ? `is a /${prefix}, which has no room for the machines. Use a /29 or a larger network` : undefined,
  );
  return commonSchema('vSphere').extend({
    publish: oneOf(['External']).optional(),
    credentialsMode: unsupportedOn('vSphere'),
    platform: otherPlatforms.extend({ vsphere: platformSchema().optional() }),
    controlPlane: pools.controlPlane.optional(),
    compute: pools.compute.optional(),
    networking: networkingSchema('vSphere', machineCidr).optional(),
  });
}

export type GivenConfig = Checked<z.output<ReturnType<typeof configSchema>>>;
export type GivenPlatform = Checked<z.output<ReturnType<typeof platformSchema>>>;
export type GivenDomain = Checked<z.output<ReturnType<typeof failureDomainSchema>>>;
export type GivenSize = Checked<z.output<ReturnType<typeof sizeSchema>>>;
