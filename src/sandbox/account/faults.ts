import { readFileSync, statSync } from 'node:fs';
import * as z from 'zod';
import { ExitCode, InstallerError, messageOf } from '../../errors.js';
import { latencies } from './latencies.js';
import type { Row } from './model.js';
import type { Table } from './store.js';

export type OperationName = keyof typeof latencies;

const pattern = z.string().check((context) => {
  try {
    new RegExp(context.value);
  } catch (error) {
    context.issues.push({ code: 'custom', message: messageOf(error), input: context.value });
  }
});
const times = z.int().positive().optional();

const requestFault = z
  .strictObject({
    method: z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']).optional(),
    path: pattern,
    status: z.int().min(400).max(599).optional(),
    reset: z.literal(true).optional(),
    message: z.string().optional(),
    retryAfter: z.int().nonnegative().optional(),
    perform: z.boolean().default(false),
    skip: z.int().nonnegative().default(0),
    times,
  })
  .refine((fault) => (fault.status === undefined) !== (fault.reset === undefined), 'Give either status or reset');
export type RequestFault = z.infer<typeof requestFault>;

const failure = z.strictObject({
  kind: z.enum([
    'ibm_resource_instance',
    'ibm_pi_image',
    'ibm_pi_dhcp',
    'ibm_pi_instance',
    'ibm_is_vpc',
    'ibm_is_subnet',
    'ibm_is_lb',
    'ibm_is_virtual_endpoint_gateway',
    'ibm_tg_gateway',
    'ibm_tg_connection',
    'vsphere_virtual_machine',
    'vsphere_virtual_machine.power_on',
  ]),
  name: pattern.default(''),
  times,
});

const latency = z.strictObject({
  operation: z.enum(Object.keys(latencies) as OperationName[]),
  name: pattern.default(''),
  seconds: z.union([z.number().nonnegative(), z.literal('never')]),
});

export const faultsSchema = z.strictObject({
  requests: z.array(requestFault).default([]),
  fail: z.array(failure).default([]),
  latencies: z.array(latency).default([]),
  dropTags: z.array(z.strictObject({ name: pattern.default(''), times })).default([]),
  withholdLease: pattern.optional(),
  staleLease: z.boolean().default(false),
  dhcpNetworkOutlivesServer: z.boolean().default(false),
  portsLinger: z.boolean().default(false),
  compositeWorkspaces: z.boolean().default(false),
  wrongRecords: z
    .array(
      z.strictObject({ name: pattern, type: z.enum(['A', 'PTR', 'TXT']).default('A'), data: z.string().optional() }),
    )
    .default([]),
  missingPrivileges: z.array(z.string()).default([]),
  sshServerPort: z.int().min(1).max(65535).optional(),
  impostorRequests: z.boolean().default(false),
  ageUrlsHours: z.number().nonnegative().default(0),
  ageCertificatesHours: z.number().nonnegative().default(0),
});
export type Faults = z.infer<typeof faultsSchema>;

export interface FaultCount extends Row {
  matches: number;
}

export const matches = (source: string, text: string): boolean => new RegExp(source).test(text);

/** `faults.json`, and how often each of its entries has matched. */
export class FaultFile {
  private version: string | undefined;
  private faults = faultsSchema.parse({});

  constructor(
    private readonly path: string,
    private readonly counts: Table<FaultCount>,
  ) {}

  /** The faults as last read. */
  get last(): Faults {
    return this.faults;
  }

  /** Reads the file if it has changed, and throws if it is invalid. */
  read(): Faults {
    const stat = statSync(this.path, { bigint: true, throwIfNoEntry: false });
    const version = stat ? `${stat.ino} ${stat.ctimeNs} ${stat.size}` : 'absent';
    if (version === this.version) return this.faults;
    this.faults = stat ? this.parse() : faultsSchema.parse({});
    this.version = version;
    const { requests, fail, dropTags } = this.faults;
    const entries = new Set([...requests, ...fail, ...dropTags].map((entry) => JSON.stringify(entry)));
    for (const { id } of this.counts.all()) if (!entries.has(id)) this.counts.delete(id);
    return this.faults;
  }

  /** Counts a match of the entry, and says whether it is one that the fault applies to. */
  strikes(entry: { skip?: number; times?: number | undefined }): boolean {
    const id = JSON.stringify(entry);
    const earlier = this.counts.get(id)?.matches ?? 0;
    const skip = entry.skip ?? 0;
    if (earlier >= skip + (entry.times ?? Number.POSITIVE_INFINITY)) return false;
    this.counts.put({ id, matches: earlier + 1 });
    return earlier >= skip;
  }

  /** Whether a resource that is being created is to end in its failed state. */
  fails(kind: z.infer<typeof failure>['kind'], name: string): boolean {
    return this.faults.fail.some((entry) => entry.kind === kind && matches(entry.name, name) && this.strikes(entry));
  }

  /** The real cloud's time for an operation on the named resource. */
  seconds(operation: OperationName, name: string): number | 'never' {
    const { withholdLease, portsLinger, latencies: overrides } = this.faults;
    if (operation === 'dhcp.lease' && withholdLease !== undefined && matches(withholdLease, name)) return 'never';
    if (operation === 'instance.release_port' && portsLinger) return 'never';
    const override = overrides.find((entry) => entry.operation === operation && matches(entry.name, name));
    return override?.seconds ?? latencies[operation];
  }

  private parse(): Faults {
    try {
      return faultsSchema.parse(JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(this.path))));
    } catch (cause) {
      const problem = cause instanceof z.ZodError ? z.prettifyError(cause) : messageOf(cause);
      throw new InstallerError(ExitCode.config, `${this.path} is not a valid file of faults:\n${problem}`, {
        next: 'Correct or remove it. docs/sandbox-faults.md lists its fields.',
        cause,
      });
    }
  }
}
