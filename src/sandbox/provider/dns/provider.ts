import rules from '../../../bindings/dns.rules.json' with { type: 'json' };
import schema from '../../../bindings/dns.schema.json' with { type: 'json' };
import type { Provider } from '../providers.js';
import { shapesOf } from '../schema.js';
import { textAt, type Values } from '../values.js';
import { addressSet, pointer, textSet } from './records.js';
import { DnsSession } from './session.js';

const KEY = ['key_name', 'key_secret', 'key_algorithm'];
const ALGORITHMS = ['hmac-md5', 'hmac-sha1', 'hmac-sha256', 'hmac-sha512'];

function keyProblem(settings: Values): string | undefined {
  if (!KEY.some((name) => settings[name])) return undefined;
  if (!KEY.every((name) => settings[name])) {
    return 'when using authentication, "key_name", "key_secret" and "key_algorithm" should be non empty';
  }
  if (!textAt(settings, 'key_name').endsWith('.')) return '"key_name" should be fully-qualified';
  const algorithm = textAt(settings, 'key_algorithm');
  return ALGORITHMS.includes(algorithm) ? undefined : `Unknown HMAC algorithm: ${algorithm}`;
}

export const provider: Provider<DnsSession> = {
  shapes: shapesOf(schema, rules),
  settings: ['server', 'port', 'retries', ...KEY].map((name) => `update.${name}`),
  heedsStop: false,
  async configure(surroundings, settings, stopped) {
    const problem = keyProblem(settings);
    if (problem) throw new Error(`Error configuring provider: ${problem}`);
    return new DnsSession(surroundings, settings, stopped);
  },
  types: { dns_a_record_set: addressSet, dns_ptr_record: pointer, dns_txt_record_set: textSet },
};
