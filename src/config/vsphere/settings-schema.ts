import ipaddr from 'ipaddr.js';
import * as z from 'zod';
import type { Checked } from '../check.js';
import { flag, isDomain, oneOf, refused, text, textWhere, wholeNumber, withoutFinalDot } from '../fields.js';
import { quoted } from '../problems.js';
import { inventoryName, isAddress, isHost } from './schema.js';
import { keyAlgorithms } from './types.js';

// The descriptions are what editors show, and the fix for a field that is missing.

export const address = (description: string) =>
  textWhere((value) => {
    if (!isAddress(value))
      return `${quoted(value)} is not an IPv4 address. Write one such as 192.0.2.10, with no prefix length`;
    const unusable = ['unspecified', 'loopback', 'multicast', 'broadcast'].includes(ipaddr.IPv4.parse(value).range());
    return unusable ? `${value} is no address that another machine can reach. Use one on the network` : undefined;
  }).describe(description);

const inEnvironment = (variable: string) =>
  refused(`must not be in this file. Remove it and set ${variable} in the environment`);

export const endsOf = (range: string): string[] => range.split('-').map((end) => end.trim());

export const dnsName = (value: string): string => withoutFinalDot(value).toLowerCase();

export function hostAndPort(server: string): { host: string; port: number } | undefined {
  const [, host = '', port = '53'] = server.match(/^([^:]+)(?::(\d+))?$/) ?? [];
  return isHost(dnsName(host)) && Number(port) > 0 && Number(port) < 65536
    ? { host: dnsName(host), port: Number(port) }
    : undefined;
}

export const addressRange = () =>
  textWhere((value) => {
    const ends = endsOf(value);
    return ends.length === 2 && ends.every(isAddress)
      ? undefined
      : `${quoted(value)} is not a range. Write its first and last address, such as 192.0.2.10-192.0.2.40`;
  });

function addressesSchema() {
  // The URL may hold a password, so the message does not repeat it.
  const url = textWhere((value) => {
    if (!URL.canParse(value) || !/^https:\/\/[^/@?#\s]+(\/[^?#\s]*)?$/.test(value))
      return 'is not an https URL. Write https://host or https://host/path, with no login or query';
    return /\/api\/*$/.test(new URL(value).pathname) ? 'ends in /api, which is added to it. Leave that out' : undefined;
  });
  const app = textWhere((value) =>
    /^[\w-]+$/.test(value) ? undefined : `${quoted(value)} is not an app ID. Use letters, digits, "_" and "-"`,
  );
  return z.object({
    static: z
      .object({
        balancer: address("Give the load balancer's address").optional(),
        bootstrap: address("Give the bootstrap machine's address"),
        controlPlane: z.array(address('Give an address')).describe('List an address for each control plane machine'),
        workers: z.array(address('Give an address')).optional().describe('List an address for each worker'),
      })
      .optional(),
    range: addressRange()
      .optional()
      .describe('FIRST-LAST, given out in this order: balancer, bootstrap, control plane, workers'),
    phpipam: z
      .object({
        url: url.describe("Give phpIPAM's address, such as https://ipam.example.com"),
        app: app.describe('Give the ID of the API app whose code is in PHPIPAM_TOKEN'),
        subnetId: wholeNumber(1).describe("Give the ID of the machine network's subnet in phpIPAM"),
        token: inEnvironment('PHPIPAM_TOKEN'),
      })
      .optional(),
  });
}

function dnsSchema() {
  const zone = textWhere((value) =>
    isDomain(dnsName(value)) ? undefined : `${quoted(value)} is not a DNS name. Write the name of a zone on the server`,
  );
  const server = textWhere((value) =>
    hostAndPort(value)
      ? undefined
      : `${quoted(value)} is not a server. Write an IPv4 address or a name, with :PORT if it is not 53`,
  );
  // This may be the secret in the wrong place, so the message does not repeat it.
  const keyName = textWhere((value) =>
    isDomain(dnsName(value).replaceAll('_', 'x'))
      ? undefined
      : "is not a key's name. Write it as the server's config does",
  );
  const updates = z.object({
    server: server.describe('Name the server that takes RFC 2136 updates'),
    zone: zone.optional().describe("The zone that holds the cluster's names. By default the one that the server names"),
    reverseZone: zone.optional().describe('The zone for PTR records. By default the one that the server names'),
    keyName: keyName.describe('Name the TSIG key whose secret is in DNS_UPDATE_KEYSECRET'),
    keyAlgorithm: oneOf(keyAlgorithms).optional(),
    keySecret: inEnvironment('DNS_UPDATE_KEYSECRET'),
    secret: inEnvironment('DNS_UPDATE_KEYSECRET'),
  });
  const fix =
    'Give the server and keyName for RFC 2136 updates, or write "dns: external" and make the records yourself';
  return z
    .union([z.literal('external'), updates], { error: `is neither a section nor "external". ${fix}` })
    .describe(fix);
}

const imageReference =
  /^(localhost|[a-z\d-]+(\.[a-z\d-]+)+|[a-z\d-]+(?=:))(:\d+)?(\/[a-z\d][a-z\d._-]*)+(:\w[\w.-]{0,127})?(@sha256:[a-f\d]{64})?$/;

export function vsphereSettingsSchema() {
  const image = textWhere((value) =>
    imageReference.test(value) && !value.startsWith('-')
      ? undefined
      : 'is not the full name of an image. Write REGISTRY/NAME:TAG or REGISTRY/NAME@sha256:DIGEST',
  );
  const nic = textWhere((value) =>
    /^[a-zA-Z][\w-]{0,14}$/.test(value)
      ? undefined
      : `${quoted(value)} is not an interface. Write a name such as ens192`,
  );
  return z.object({
    template: inventoryName('The name or inventory path of the RHCOS, FCOS or SCOS template').optional(),
    gateway: address("Give the machine network's gateway"),
    nameservers: z.array(address('Give an address')).describe('List the DNS servers that the machines use'),
    addresses: addressesSchema().describe("Where the machines' addresses come from: static, range or phpipam"),
    dns: dnsSchema(),
    balancer: z
      .object({
        image: image.optional().describe('The HAProxy container image'),
        external: address('The address of your own load balancer. Then none is built').optional(),
      })
      .optional(),
    interface: nic.optional().describe("The name of the machines' network interface"),
    caFile: text.optional().describe("A PEM file with the authority of vCenter's certificate"),
    insecure: flag.optional().describe("Do not verify vCenter's certificate"),
    password: inEnvironment('VSPHERE_PASSWORD'),
  });
}

export type GivenSettings = Checked<z.output<ReturnType<typeof vsphereSettingsSchema>>>;
