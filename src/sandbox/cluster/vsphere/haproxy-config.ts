import ipaddr from 'ipaddr.js';
import parseDuration from 'parse-duration';
import { messageOf } from '../../../errors.js';

export interface Server {
  name: string;
  /** An address, or a name for the proxy's resolvers. */
  host: string;
  port: number;
  resolvers?: Resolvers;
  check: boolean;
  /** Whether its check speaks TLS. */
  checkSsl: boolean;
  backup: boolean;
}

export interface Resolvers {
  /** Each as `address:port`. */
  nameServers: string[];
  /** How long after a name has gone its server is still used. */
  seconds: { resolve: number; nx: number };
}

export interface Listener {
  name: string;
  bind?: { address: string; port: number };
  mode: string;
  balance: string;
  allBackups: boolean;
  /** The path of its HTTP check. */
  checkPath?: string;
  acls: Map<string, string[]>;
  /** A client must be in each of these ACLs. */
  required: string[];
  statsUri?: string;
  servers: Server[];
}

type Rules<Section> = [line: RegExp, apply?: (section: Section, ...groups: string[]) => unknown][];

const time = String.raw`\d+(?:ms|[smhd])?`;
const secondsIn = (text: string): number => (parseDuration(text) ?? 0) / 1000;

const globalRules: Rules<unknown> = [[/^log stdout( format \w+)? \w+( \w+)?$/], [/^maxconn \d+$/]];

const resolverRules: Rules<Resolvers> = [
  [/^nameserver \S+ ([\d.]+:\d+)$/, ({ nameServers }, server) => nameServers.push(server)],
  [
    new RegExp(`^(?:timeout (resolve)|hold (nx)) (${time})$`),
    ({ seconds }, resolve, _nx, text) => Object.assign(seconds, { [resolve ? 'resolve' : 'nx']: secondsIn(text) }),
  ],
  [new RegExp(`^(timeout retry|hold (timeout|refused|other|valid|obsolete)) ${time}$`)],
  [/^(resolve_retries|accepted_payload_size) \d+$/],
];

const defaultRules: Rules<Listener> = [
  [/^mode (tcp|http)$/, (listener, mode) => Object.assign(listener, { mode })],
  [/^balance (roundrobin|source)$/, (listener, balance) => Object.assign(listener, { balance })],
  [/^option allbackups$/, (listener) => Object.assign(listener, { allBackups: true })],
  [/^option httpchk GET (\S+)$/, (listener, checkPath) => Object.assign(listener, { checkPath })],
  [/^(log global|(retries|maxconn) \d+|option (redispatch( -?\d+)?|log-health-checks)|http-check expect status 200)$/],
  [new RegExp(`^timeout (connect|check|client|server|tunnel|queue|client-fin|server-fin) ${time}$`)],
  [new RegExp(`^default-server( (inter|fastinter|downinter|fall|rise) ${time})+$`)],
];

function listenRules(resolvers: Map<string, Resolvers>): Rules<Listener> {
  return [
    ...defaultRules,
    [
      /^bind ([\d.]*|\*):(\d+)$/,
      (listener, address, port) => Object.assign(listener, { bind: { address, port: Number(port) } }),
    ],
    [
      /^acl (\S+) src (.+)$/,
      ({ acls }, name, sources) => acls.getOrInsert(name, []).push(...sources.split(' ').map(asCidr)),
    ],
    [
      /^tcp-request connection reject unless (\S+)$/,
      ({ acls, required }, name) => (acls.has(name) ? required.push(name) : fail(`no such ACL: '${name}'`)),
    ],
    [/^stats enable$/, (listener) => Object.assign(listener, { statsUri: listener.statsUri ?? '/haproxy?stats' })],
    [/^stats uri (\S+)$/, (listener, statsUri) => Object.assign(listener, { statsUri })],
    [
      /^server (\S+) (\S+):(\d+)(.*)$/,
      ({ servers }, name, host, port, options) => {
        if (servers.some((server) => server.name === name)) fail(`there is another server named '${name}'`);
        servers.push({ name, host, port: Number(port), ...serverOptions(host, options, resolvers) });
      },
    ],
  ];
}

function fail(problem: string): never {
  throw new Error(problem);
}

function asCidr(source: string): string {
  const cidr = source.includes('/') ? source : `${source}/32`;
  return ipaddr.IPv4.isValidCIDRFourPartDecimal(cidr) ? cidr : fail(`'${source}' is not a valid IPv4 address`);
}

function serverOptions(host: string, text: string, sections: Map<string, Resolvers>) {
  const known = / (check-ssl|check|backup|verify none|init-addr none|resolve-prefer ipv4|resolvers \S+)(?= |$)/g;
  if (text.replace(known, ''))
    fail(`the sandbox does not simulate the server options '${text.replace(known, '').trim()}'`);
  const options = [...text.matchAll(known)].map(([, option = '']) => option);
  const resolvers = sections.get(/ resolvers (\S+)/.exec(text)?.[1] ?? '');
  if (!ipaddr.IPv4.isValidFourPartDecimal(host) && !(resolvers && options.includes('init-addr none'))) {
    fail(`the name '${host}' needs 'init-addr none' and resolvers that are defined above`);
  }
  const checkSsl = options.includes('check-ssl');
  if (checkSsl && !options.includes('verify none')) fail('verify is enabled by default but no CA file specified');
  return { resolvers, check: options.includes('check'), checkSsl, backup: options.includes('backup') };
}

function reader<Section>(rules: Rules<Section>, section: Section): (line: string) => void {
  return (line) => {
    const [pattern, apply] = rules.find(([each]) => each.test(line)) ?? fail('the sandbox does not simulate this line');
    apply?.(section, ...(pattern.exec(line) ?? []).slice(1));
  };
}

/** Reads the part of HAProxy's language that the sandbox simulates, and throws at anything else. */
export function parseHaproxyConfig(text: string): Listener[] {
  if (!text.endsWith('\n')) fail('missing LF on last line');
  const resolvers = new Map<string, Resolvers>();
  const listeners: Listener[] = [];
  const defaults: Listener = {
    name: '',
    mode: 'tcp',
    balance: 'roundrobin',
    allBackups: false,
    acls: new Map(),
    required: [],
    servers: [],
  };
  let read = reader([], undefined);

  function take(line: string): void {
    const [keyword, name = ''] = line.split(' ');
    if (line === 'global') read = reader(globalRules, undefined);
    else if (line === 'defaults') read = reader(defaultRules, defaults);
    else if (keyword === 'resolvers') {
      const section = { nameServers: [], seconds: { resolve: 1, nx: 30 } };
      resolvers.set(name, section);
      read = reader(resolverRules, section);
    } else if (keyword === 'listen') {
      const listener = { ...structuredClone(defaults), name };
      listeners.push(listener);
      read = reader(listenRules(resolvers), listener);
    } else if (line) read(line);
  }

  for (const [index, raw] of text.split('\n').entries()) {
    const line = raw.replace(/#.*/, '').trim().replace(/\s+/g, ' ');
    try {
      take(line);
    } catch (error) {
      fail(`line ${index + 1}, "${line}": ${messageOf(error)}`);
    }
  }
  return listeners;
}
