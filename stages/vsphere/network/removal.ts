import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { dnsProvider } from '../../../src/bindings/provider.js';
import { type DnsServer, zoneOf } from '../../../src/dns/query.js';
import { type DnsRecord, placeOf, terraformTypes } from '../../../src/dns/records.js';
import { ExitCode, InstallerError } from '../../../src/errors.js';
import { toJson } from '../../../src/json.js';
import { inScratchFolder } from '../../../src/scratch.js';
import { Root, type Terraform } from '../../../src/terraform/root.js';
import type { Pace } from '../../../src/wait.js';

const { source, version } = dnsProvider;
const providerOnly = {
  terraform: { required_providers: { dns: { source, version } } },
  provider: { dns: [{}] },
};

/** Deletes records with the DNS provider, which can sign an update. Those asked for in one turn share one run. */
export function recordRemover(
  server: DnsServer,
  terraform: () => Promise<Terraform>,
  pacing: Omit<Pace, 'waitingFor'>,
): (record: DnsRecord) => Promise<void> {
  let batch: { records: DnsRecord[]; done: Promise<void> } | undefined;
  return (record) => {
    if (!batch) {
      const records: DnsRecord[] = [];
      const done = nextTurn().then(async () => {
        batch = undefined;
        await destroy(await stateOf(records, server), await terraform(), { ...pacing, waitingFor: () => undefined });
      });
      batch = { records, done };
    }
    batch.records.push(record);
    return batch.done;
  };
}

/** A state that holds these records. The provider needs only the name of a set to delete it. */
async function stateOf(records: DnsRecord[], server: DnsServer): Promise<string> {
  const resources = records.map(async (record, index) => {
    const zone = await zoneOf(server, record.name);
    if (!zone) throw new InstallerError(ExitCode.infrastructure, `${server.name} holds no zone for ${record.name}`);
    return {
      mode: 'managed',
      type: terraformTypes[record.type],
      name: `record_${index}`,
      provider: `provider["${source}"]`,
      instances: [{ schema_version: 0, attributes: { id: `${record.name}.`, ...placeOf(record.name, zone) } }],
    };
  });
  return toJson({ version: 4, serial: 1, resources: await Promise.all(resources) });
}

async function destroy(state: string, terraform: Terraform, pace: Pace): Promise<void> {
  await inScratchFolder(async (folder) => {
    await writeFile(join(folder, 'terraform.tfstate'), state);
    const root = new Root({ terraform, folder, pace, onMessage: () => undefined });
    await root.init(providerOnly, {});
    await root.destroy();
  });
}
