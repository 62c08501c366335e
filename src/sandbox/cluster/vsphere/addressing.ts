import { parse as parseIni } from 'ini';
import ipaddr from 'ipaddr.js';
import * as z from 'zod';
import { contains } from '../../account/cidr.js';
import type { Tables } from '../../account/operations.js';
import { isNameServer } from '../../dns/zones.js';
import { BootFailure, type Ignition, inlineText } from '../ignition.js';
import { fileIn } from './guestinfo.js';

interface Addressing {
  address: string;
  prefix: number | null;
  gateway: string;
  nameServers: string[];
  device: string;
}

const kargsKey = 'guestinfo.afterburn.initrd.network-kargs';
const keyfileFolder = '/etc/NetworkManager/system-connections/';
const longestHostName = 64;

const keyfile = z.object({
  connection: z.object({ type: z.enum(['ethernet', '802-3-ethernet']), 'interface-name': z.string().default('') }),
  ipv4: z.object({
    method: z.literal('manual'),
    address1: z.string(),
    gateway: z.string().optional(),
    dns: z.string().default(''),
  }),
});

/** There is no DHCP, so the initramfs needs kernel arguments, and the system after it a keyfile that says the same. */
export async function identityOf(
  tables: Tables,
  extraConfig: Record<string, string>,
  config: Ignition,
): Promise<{ address: string; hostName: string }> {
  const early = fromKernelArguments(extraConfig[kargsKey] ?? '');
  check(tables, early, kargsKey);
  const late = await fromKeyfile(config);
  check(tables, late, 'its NetworkManager keyfile');
  if (early.address !== late.address || (early.device && late.device && early.device !== late.device)) {
    const [first, second] = [early, late].map(({ address, device }) => `${address} on ${device || 'any interface'}`);
    throw new BootFailure(`its kernel arguments give it ${first}, and its keyfile ${second}`);
  }
  const hostName = (await fileIn(config, '/etc/hostname'))?.trim() || early.hostName;
  if (!hostName || hostName.length > longestHostName)
    throw new BootFailure(`its host name "${hostName}" is empty or too long`);
  return { address: late.address, hostName };
}

/** Dracut's `ip=ADDRESS:PEER:GATEWAY:NETMASK:HOSTNAME:INTERFACE:none[:DNS1[:DNS2]]` and `nameserver=`. */
function fromKernelArguments(text: string): Addressing & { hostName: string } {
  const valuesOf = (name: string) =>
    text.split(/\s+/).flatMap((word) => (word.startsWith(`${name}=`) ? word.slice(name.length + 1) : []));
  const [address = '', , gateway = '', mask = '', hostName = '', device = '', method = '', ...servers] =
    valuesOf('ip')[0]?.split(':') ?? [];
  if (!['none', 'off'].includes(method) || servers.length > 2) {
    throw new BootFailure(`${kargsKey} has no well-formed static ip= argument, and the network has no DHCP`);
  }
  const prefix = ipaddr.IPv4.isValidFourPartDecimal(mask)
    ? ipaddr.IPv4.parse(mask).prefixLengthFromSubnetMask()
    : Number(mask);
  return { address, prefix, gateway, hostName, device, nameServers: [...servers, ...valuesOf('nameserver')] };
}

async function fromKeyfile({ storage }: Ignition): Promise<Addressing> {
  const file = storage.files.find(({ path }) => path.startsWith(keyfileFolder));
  if (!file) throw new BootFailure(`its config writes no keyfile in ${keyfileFolder}`);
  if (file.mode & 0o077) throw new BootFailure(`NetworkManager ignores ${file.path}, which others than root can read`);
  // In a keyfile a semicolon ends a list's item, and starts no comment.
  const { data, error } = keyfile.safeParse(parseIni((await inlineText(file.contents)).replaceAll(';', '\\;')));
  if (error) throw new BootFailure(`${file.path} has no usable ${error.issues[0]?.path.join('.')}`);
  const [address = '', prefix, gateway = data.ipv4.gateway ?? ''] = data.ipv4.address1.split(/[/,]/);
  const device = data.connection['interface-name'];
  return { address, prefix: Number(prefix), gateway, device, nameServers: data.ipv4.dns.split(';') };
}

function check(tables: Tables, { address, prefix, gateway, nameServers, device }: Addressing, where: string): void {
  const refuse = (problem: string) => new BootFailure(`${where} ${problem}`);
  const networks = ipaddr.IPv4.isValidFourPartDecimal(address)
    ? tables.siteNetworks.all().filter(({ id }) => contains(id, `${address}/32`))
    : [];
  if (networks.length === 0) throw refuse(`gives the address "${address}", which is on no network of the site`);
  const network = networks.find(({ id }) => id.endsWith(`/${prefix}`));
  if (!network) throw refuse(`gives the prefix length ${prefix}, and the network is ${networks[0]?.id}`);
  const ends = [ipaddr.IPv4.networkAddressFromCIDR(network.id), ipaddr.IPv4.broadcastAddressFromCIDR(network.id)];
  if (ends.map(String).includes(address)) throw refuse(`gives ${address}, which no host of ${network.id} can have`);
  if (gateway !== network.gateway)
    throw refuse(`gives the gateway "${gateway}", and the network's is ${network.gateway}`);
  if (!nameServers.some((server) => isNameServer(tables, server))) throw refuse('gives no name server that answers');
  if (!/^(e(n|th)\w+)?$/.test(device)) throw refuse(`names the interface "${device}", which the machine does not have`);
}
