import { isIPv4 } from 'node:net';
import type { Answer } from 'dns-packet';
import type * as engine from '../resource.js';
import { failing } from '../wording.js';
import type { DnsSession } from './session.js';

type Resource = engine.Resource<DnsSession>;
type ResourceType = engine.ResourceType<DnsSession>;

const TYPE_NUMBERS = { A: 1, PTR: 12, TXT: 16 };
type Type = keyof typeof TYPE_NUMBERS;
const TXT_CHUNKS = /.{1,255}/gs;

const nameOf = (record: Resource): string => [record.text('name'), record.text('zone')].filter(Boolean).join('.');

const query = ({ session }: Resource, name: string, type: Type | 'SOA'): Promise<Answer[]> =>
  session.query(name, type).catch(failing('Error querying DNS record'));

/** dns-packet writes empty data only for a type that it does not know by name. */
const wholeSet = (record: Resource, type: Type): Answer =>
  ({ name: nameOf(record), type: `UNKNOWN_${TYPE_NUMBERS[type]}`, class: 'ANY', data: Buffer.alloc(0) }) as never;

/** The zone is the closest name that has an SOA record, whatever the configuration says. */
async function importRecord(record: Resource): Promise<void> {
  if (!record.id.endsWith('.')) throw new Error(`Not a fully-qualified DNS name: ${record.id}`);
  const labels = record.id.slice(0, -1).split('.');
  for (const index of labels.keys()) {
    const [found] = await query(record, labels.slice(index).join('.'), 'SOA');
    if (found?.type === 'SOA') return record.set({ zone: `${found.name}.`, name: labels.slice(0, index).join('.') });
  }
  throw new Error(`No SOA record in authority section in response for ${record.id}`);
}

interface RecordSet {
  type: Type;
  argument: string;
  /** The data of its records, from the argument. */
  encode(record: Resource): (string | string[])[];
  /** The argument, from the data of its records. */
  decode(data: unknown[]): string | string[];
}

function recordType({ type, argument, encode, decode }: RecordSet): ResourceType {
  /** A create adds to whatever the name already holds. */
  async function write(record: Resource): Promise<void> {
    const [name, ttl] = [nameOf(record), Number(record.state.ttl)];
    record.id = '';
    const added = encode(record).map((data) => ({ name, type, ttl, data }) as Answer);
    const changes = record.prior ? [wholeSet(record, type), ...added] : added;
    await record.session.update(record.text('zone'), changes).catch(failing('Error updating DNS record'));
    record.id = name;
  }
  return {
    arguments: ['zone', 'name', 'ttl', argument],
    updates: [argument],
    create: write,
    update: write,
    async read(record) {
      const answers = await query(record, nameOf(record), type);
      if (answers.length === 0) return false;
      const own = answers.flatMap((answer) => (answer.type === type ? [answer] : []));
      if (own.length < answers.length) throw new Error(`Error querying DNS record: didn't get a ${type} record`);
      record.set({ [argument]: decode(own.map(({ data }) => data)), ttl: Math.min(...own.map(({ ttl = 0 }) => ttl)) });
      return true;
    },
    /** Others' records of the name go too. */
    delete: (record) =>
      record.session.update(record.text('zone'), [wholeSet(record, type)]).catch(failing('Error deleting DNS record')),
    import: importRecord,
  };
}

export const addressSet = recordType({
  type: 'A',
  argument: 'addresses',
  encode(record) {
    const invalid = record.texts('addresses').find((address) => !isIPv4(address));
    if (invalid !== undefined) throw new Error(`error reading DNS record: dns: bad A A: "${invalid}"`);
    return record.texts('addresses');
  },
  decode: (data) => data.map(String),
});

export const pointer: ResourceType = {
  strict: true,
  ...recordType({
    type: 'PTR',
    argument: 'ptr',
    encode: (record) => [record.text('ptr')],
    decode(data) {
      if (data.length > 1) throw new Error('Error querying DNS record: multiple responses received');
      return `${data[0]}.`;
    },
  }),
};

export const textSet: ResourceType = {
  strict: true,
  ...recordType({
    type: 'TXT',
    argument: 'txt',
    encode: (record) =>
      record.texts('txt').map((text) => {
        // The real provider pastes the text into a zone file's syntax, and reads it back escaped.
        if (/[^ -~]|["\\]/.test(text)) throw new Error("The sandbox's provider does not implement escapes in txt");
        return text.match(TXT_CHUNKS) ?? [''];
      }),
    decode: (data) => data.map((chunks) => (chunks as Buffer[]).join('')),
  }),
};
