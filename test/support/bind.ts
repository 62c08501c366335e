import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished, vi } from 'vitest';
import { zoneOf } from '../../dist/src/dns/query.js';
import { newFolder } from './install-dir.ts';
import { freePorts } from './ports.ts';

/** A BIND on loopback for one test, with empty zones that take updates signed with the key `installer`. */
export async function startBind(zones) {
  const folder = newFolder();
  const [port] = await freePorts(1);
  const secret = randomBytes(32).toString('base64');
  const key = join(folder, 'key.conf');
  writeFileSync(key, `key installer { algorithm hmac-sha256; secret "${secret}"; };\n`);
  for (const zone of zones)
    writeFileSync(join(folder, zone), '$TTL 60\n@ SOA ns.invalid. admin.invalid. 1 60 60 600 60\n@ NS ns.invalid.\n');
  const config = [
    `include "${key}";`,
    'controls { };',
    `options { directory "${folder}"; listen-on port ${port} { 127.0.0.1; }; listen-on-v6 { none; };`,
    'recursion no; notify no; dnssec-validation no; pid-file none; session-keyfile none; };',
    ...zones.map((zone) => `zone "${zone}" { type primary; file "${zone}"; allow-update { key installer; }; };`),
  ];
  writeFileSync(join(folder, 'named.conf'), config.join('\n'));
  const named = execa('named', ['-f', '-4', '-n', '1', '-c', join(folder, 'named.conf')], {
    reject: false,
    killSignal: 'SIGKILL',
  });
  const stop = async () => {
    named.kill();
    await named;
  };
  onTestFinished(stop);

  const endpoint = { host: '127.0.0.1', port };
  const pacing = { signal: new AbortController().signal, interval: () => 0 };
  const server = { ...pacing, name: `127.0.0.1:${port}`, endpoint, isResolver: false };
  await vi.waitUntil(
    () => Promise.all(zones.map((zone) => zoneOf(server, zone).catch(() => false))).then((all) => all.every(Boolean)),
    { timeout: 60_000 },
  );
  return {
    server,
    secret,
    stop,
    /** Each change in nsupdate's words: `add NAME TTL TYPE DATA` or `delete NAME`. */
    async update(...changes) {
      const zoneFor = (change) => zones.find((zone) => `.${change.split(' ')[1]}`.endsWith(`.${zone}`));
      const lines = changes.flatMap((change) => [`zone ${zoneFor(change)}`, `update ${change}`, 'send']);
      await execa('nsupdate', ['-k', key], { input: [`server 127.0.0.1 ${port}`, ...lines, ''].join('\n') });
    },
  };
}
