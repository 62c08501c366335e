import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { dnsProvider } from '../../../src/bindings/provider.js';
import { idOf } from '../../../src/dns/ownership.js';
import { dnsAdviceFor, isPassingDnsFault } from '../../../src/dns/provider.js';
import { type DnsServer, zoneOf } from '../../../src/dns/query.js';
import { type DnsRecord, placeOf, terraformTypes } from '../../../src/dns/records.js';
import { ExitCode, InstallerError, ProgramError } from '../../../src/errors.js';
import { toJson } from '../../../src/json.js';
import { isOutage } from '../../../src/provider-faults.js';
import { inScratchFolder } from '../../../src/scratch.js';
import { Root, type Terraform } from '../../../src/terraform/root.js';
import { NotYet, type Pace, silently } from '../../../src/wait.js';

const { source, version } = dnsProvider;
const providerOnly = {
  terraform: { required_providers: { dns: { source, version } } },
  provider: { dns: [{}] },
};

interface Removal {
  record: DnsRecord;
  /** Someone else's texts in the same set. */
  keep: string[];
}

/** Deletes records with the DNS provider, which can sign an update. Those asked for in one turn share one run. */
export function recordRemover(
  server: DnsServer,
  terraform: () => Promise<Terraform>,
  pacing: Omit<Pace, 'waitingFor'>,
): (record: DnsRecord, keep: string[]) => Promise<NotYet | undefined> {
  let batch: { removals: Removal[]; done: Promise<NotYet | undefined> } | undefined;
  return (record, keep) => {
    if (!batch) {
      const removals: Removal[] = [];
      const done = nextTurn().then(async () => {
        batch = undefined;
        const pace = silently(pacing);
        return remove(removals, server, await terraform(), pace).then(() => undefined, asRefusal);
      });
      batch = { removals, done };
    }
    batch.removals.push({ record, keep });
    return batch.done;
  };
}

function asRefusal(error: unknown): NotYet {
  if (!(error instanceof ProgramError)) throw error;
  // Each record of the batch is reported with this, and all have much the same cause.
  const lasting = error.causes.find((cause) => !isPassingDnsFault(cause) && !isOutage(cause));
  const said = (lasting ?? error.causes[0] ?? '').replace(/^\S+record_\d+: /, '');
  if (!lasting) return new NotYet(said);
  throw new InstallerError(error.exitCode, [said, dnsAdviceFor(said)].filter(Boolean).join('. '));
}

/** Terraform gets a state that holds these sets, and a configuration with what is to stay of them. */
async function remove(removals: Removal[], server: DnsServer, terraform: Terraform, pace: Pace): Promise<void> {
  const sets = await Promise.all(
    removals.map(async ({ record, keep }, index) => {
      const zone = await zoneOf(server, record.name);
      if (!zone) throw new InstallerError(ExitCode.infrastructure, `${server.name} holds no zone for ${record.name}`);
      return { record, keep, name: `record_${index}`, place: placeOf(record.name, zone) };
    }),
  );
  const resources = sets.map(({ record, name, place }) => ({
    ...{ mode: 'managed', type: terraformTypes[record.type], name, provider: `provider["${source}"]` },
    // The provider needs only the name of a set to read it and to delete it.
    instances: [{ schema_version: 0, attributes: { id: idOf(record), ...place } }],
  }));
  // Only the owner record is ever shared. In a variable, the other's text is not taken for an expression.
  const shared = sets.find(({ keep }) => keep.length > 0);
  const staying = shared && {
    variable: { keep: { type: 'set(string)' } },
    resource: { [terraformTypes.TXT]: { [shared.name]: { ...shared.place, txt: `\${var.keep}` } } },
  };

  await inScratchFolder(async (folder) => {
    await writeFile(join(folder, 'terraform.tfstate'), toJson({ version: 4, serial: 1, resources }));
    const root = new Root({ terraform, folder, pace, onMessage: () => undefined });
    await root.init({ ...providerOnly, ...staying }, { keep: shared?.keep });
    if (!shared) return root.destroy();
    if ((await root.plan()).needsApply) await root.apply();
  });
}
