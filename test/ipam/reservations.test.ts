import { setMaxListeners } from 'node:events';
import * as fc from 'fast-check';
import { MockAgent } from 'undici';
import { expect, test } from 'vitest';
import { Look } from '../../dist/src/engine/look.js';
import { PhpIpam } from '../../dist/src/ipam/phpipam.js';
import { Reservations } from '../../dist/src/ipam/reservations.js';
import { findToken } from '../../dist/src/ipam/token.js';

const token = 'the-app-code';
const pace = { signal: new AbortController().signal, interval: () => 0, waitingFor: () => undefined };
// The mock never lets go of a signal.
setMaxListeners(0, pace.signal);
const labels = ['balancer', 'bootstrap', 'master-0'];
const ownerOf = (infraId) => `installer.resource-owner:${infraId}`;

/** A phpIPAM with no lock, and numbers as strings. Each POST meets the next of `mishaps`. */
function server(mishaps = []) {
  const self = { entries: [], refusal: undefined };
  let lastId = 0;
  const taken = (ip) => self.entries.some((entry) => entry.ip === ip);
  self.add = (fields) => {
    const free = Array.from({ length: 62 }, (_, index) => `192.0.2.${index + 1}`).find((ip) => !taken(ip));
    self.entries.push({ ...fields, id: String(++lastId), ip: fields.ip ?? free });
    return self.entries.at(-1).ip;
  };
  function post(fields) {
    const mishap = mishaps.shift();
    const rival = () => self.add({ owner: ownerOf('lab-abcdef'), description: fields.description });
    if (mishap === 'lost race') return rival() && [409, 'IP address already exists'];
    if (mishap === 'unique key') return rival() && [500, 'Failed to create address'];
    if (fields.ip && taken(fields.ip)) return [409, 'IP address already exists'];
    const ip = self.add(mishap === 'same address' ? { ...fields, ip: rival() } : fields);
    if (mishap === 'made twice') self.add(fields);
    if (mishap === 'killed') return [401, 'Unauthorized'];
    return mishap === 'lost reply' ? [504] : [201, 'Address created', ip];
  }
  function answer({ method, path, body, headers }) {
    expect(`${path}${body}`).not.toContain(token);
    if (headers.token !== token) return [401, 'Unauthorized'];
    if (method === 'POST') return post(JSON.parse(body));
    if (path === '/ipam/api/app/subnets/7/') return [200, undefined, { subnet: '192.0.2.0', mask: '26' }];
    if (method === 'GET') return self.entries.length ? [200, undefined, self.entries] : [404, 'No addresses found'];
    self.entries = self.entries.filter(({ id }) => path !== `/ipam/api/app/addresses/${id}/`);
    return [200, 'Address deleted'];
  }
  const dispatcher = new MockAgent();
  dispatcher.disableNetConnect();
  dispatcher
    .get('https://ipam.example.test')
    .intercept({ path: () => true, method: () => true })
    .reply((request) => {
      const [code, message, data] = self.refusal ?? answer(request);
      return { statusCode: code, data: message || data ? JSON.stringify({ code, message, data }) : '<html>' };
    })
    .persist();
  const ipam = new PhpIpam({
    url: 'https://ipam.example.test/ipam',
    app: 'app',
    subnetId: 7,
    token,
    dispatcher,
    ...pace,
  });
  self.of = (infraId) => new Reservations(ipam, infraId);
  self.reserve = (recorded = {}) => self.of('lab-abcde').reserve(labels, 'lab.example.test', recorded, pace);
  return self;
}

test('whatever befalls the calls, each machine ends with one address of its own, and the sweep takes only those', () => {
  const mishap = fc.constantFrom(
    'none',
    'lost race',
    'unique key',
    'same address',
    'made twice',
    'lost reply',
    'killed',
  );
  const property = fc.property(fc.array(mishap, { maxLength: 8 }), async (mishaps) => {
    const ipam = server([...mishaps]);
    const run = () => ipam.reserve().catch((error) => (/401/.test(error.message) ? run() : Promise.reject(error)));
    const given = await run();
    const ours = ipam.entries.filter(({ owner }) => owner === ownerOf('lab-abcde'));
    const others = ipam.entries.filter((entry) => !ours.includes(entry));
    expect(ours.map(({ description, ip }) => [description, ip]).sort()).toEqual(Object.entries(given).sort());
    expect(Object.keys(given)).toEqual(labels);
    expect(new Set(ipam.entries.map(({ ip }) => ip)).size).toBe(ipam.entries.length);
    expect(await ipam.reserve(given)).toEqual(given);

    for (const finding of await ipam.of('lab-abcde').kind([]).find(new Look())) await finding.remove();
    expect(ipam.entries).toEqual(others);
  });
  return fc.assert(property, { seed: 8, numRuns: 30 });
});

test('a recorded address that was deleted is taken back, and never swapped for another', async () => {
  const ipam = server();
  const recorded = { bootstrap: '192.0.2.1', 'master-0': '192.0.2.9' };
  expect(await ipam.of('lab-abcde').foresee(labels, recorded)).toEqual({ ...recorded, balancer: '192.0.2.2' });
  expect(ipam.entries).toEqual([]);
  expect(await ipam.reserve(recorded)).toEqual({ ...recorded, balancer: '192.0.2.2' });

  const entry = ipam.entries.find(({ ip }) => ip === '192.0.2.9');
  for (const description of ['edited by hand', 'balancer']) {
    entry.description = description;
    expect(await ipam.reserve(recorded)).toEqual({ ...recorded, balancer: '192.0.2.2' });
    expect(ipam.entries).toContain(entry);
  }

  entry.owner = 'a printer';
  await expect(ipam.reserve(recorded)).rejects.toThrow('has given 192.0.2.9, which is the address of master-0, to');
  expect(ipam.entries).toHaveLength(3);
});

test.each([
  [
    [404, 'Invalid subnet Id (7)'],
    3,
    'answered 404 to GET https://ipam.example.test/ipam/api/app/subnets/7/addresses/',
  ],
  [[404], 3, 'the reply is not from its API'],
  [[503, 'API server disabled'], 3, 'API server disabled'],
  [[502], 4, 'answered 502'],
])('%j is not taken for an empty subnet', async (refusal, exitCode, words) => {
  const ipam = Object.assign(server(), { refusal });
  await expect(ipam.of('lab-abcde').held()).rejects.toMatchObject({
    exitCode,
    message: expect.stringContaining(words),
  });
});

test('a token that no header could carry is refused without being shown', () => {
  expect(() => findToken({})).toThrow('PHPIPAM_TOKEN is not set');
  expect(() => findToken({ PHPIPAM_TOKEN: 'one\ntwo' })).toThrow(/^PHPIPAM_TOKEN holds more than a token\.$/);
  expect(findToken({ PHPIPAM_TOKEN: 'code\n' })).toBe('code');
});

test('a certificate that is not trusted is refused at once, with the way to trust it', async () => {
  const url = 'https://ipam.example.test';
  const dispatcher = new MockAgent();
  dispatcher.disableNetConnect();
  dispatcher.get(url).intercept({ path: /./ }).replyWithError(new Error('self-signed certificate'));
  const ipam = new PhpIpam({ url, app: 'app', subnetId: 7, token, dispatcher, ...pace });
  await expect(ipam.cidr()).rejects.toMatchObject({ exitCode: 3, next: expect.stringContaining('vsphere.caFile') });
});
