import { setTimeout as sleep } from 'node:timers/promises';
import { type Dispatcher, request } from 'undici';
import * as z from 'zod';
import { backOffMs, parseReply } from '../calls.js';
import { ExitCode, InstallerError } from '../errors.js';
import { reasonOf } from '../http.js';
import { parseJson } from '../json.js';
import { seconds } from '../wait.js';

export interface PhpIpamOptions {
  /** Without a final slash. */
  url: string;
  app: string;
  subnetId: number;
  token: string;
  dispatcher: Dispatcher;
  signal: AbortSignal;
  interval(milliseconds: number): number;
}

/** Numbers come as strings from some versions and settings. */
const entrySchema = z.object({
  id: z.coerce.number(),
  ip: z.string(),
  description: z.string().nullish(),
  owner: z.string().nullish(),
});
export type Entry = z.infer<typeof entrySchema>;

const subnetSchema = z.object({ subnet: z.string().nullish(), mask: z.coerce.number() });
const envelopeSchema = z.object({
  code: z.coerce.number(),
  message: z.string().optional(),
  data: z.unknown().optional(),
});

/** A call that may have taken effect or not, and may succeed another time. */
export class PassingFault extends InstallerError {
  constructor(message: string) {
    super(ExitCode.infrastructure, message);
  }
}

const attempts = 4;
/** phpIPAM gives these the status 503, as if they could pass. */
const misconfigured = /^(API server disabled|Application disabled|SSL connection is required|Invalid )/;

/** One subnet of a phpIPAM server. */
export class PhpIpam {
  constructor(private readonly options: PhpIpamOptions) {}

  get place(): string {
    return `phpIPAM's subnet ${this.options.subnetId}`;
  }

  async cidr(): Promise<string> {
    const { subnet, mask } = parseReply(
      this.place,
      subnetSchema,
      await this.repeated('GET', `subnets/${this.options.subnetId}/`),
    );
    const cidr = `${subnet}/${mask}`;
    if (z.cidrv4().safeParse(cidr).success) return cidr;
    throw new InstallerError(ExitCode.config, `${this.place} is not an IPv4 subnet`);
  }

  /** Oldest first. */
  async entries(): Promise<Entry[]> {
    const data = await this.repeated('GET', `subnets/${this.options.subnetId}/addresses/`, 'No addresses found');
    return parseReply(this.place, z.array(entrySchema), data ?? []).sort((a, b) => a.id - b.id);
  }

  /** Takes `ip`, or else the first free address. It is never repeated here, since that could take a second. */
  async add(fields: { hostname: string; description: string; owner: string; ip?: string | undefined }): Promise<void> {
    const { subnetId } = this.options;
    // Or phpIPAM's own DNS integration would make a PTR record beside ours.
    const body = { ...fields, PTRignore: 1, ...(fields.ip && { subnetId }) };
    await this.call('POST', fields.ip ? 'addresses/' : `addresses/first_free/${subnetId}/`, { body });
  }

  async delete({ id }: Entry): Promise<void> {
    await this.repeated('DELETE', `addresses/${id}/`, 'Address does not exist');
  }

  private async repeated(method: 'GET' | 'DELETE', path: string, nothing?: string): Promise<unknown> {
    const { interval, signal } = this.options;
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.call(method, path, { nothing });
      } catch (error) {
        if (!(error instanceof PassingFault) || attempt === attempts) throw error;
        await sleep(interval(backOffMs(attempt)), undefined, { signal });
      }
    }
  }

  /** `nothing` is the message for no result. A 404 alone may as well mean a wrong URL or subnet. */
  private async call(
    method: 'GET' | 'POST' | 'DELETE',
    path: string,
    { body, nothing }: { body?: object; nothing?: string | undefined },
  ): Promise<unknown> {
    const { url, app, token, dispatcher, signal } = this.options;
    const target = `${url}/api/${encodeURIComponent(app)}/${path}`;
    const send = async (): Promise<{ status: number; text: string }> => {
      const response = await request(target, {
        ...{ method, dispatcher, signal, headersTimeout: seconds(60), bodyTimeout: seconds(60) },
        headers: { token, 'content-type': 'application/json' },
        body: body && JSON.stringify(body),
      });
      return { status: response.statusCode, text: await response.body.text() };
    };
    const { status, text } = await send().catch((error) => {
      signal.throwIfAborted();
      const reason = reasonOf(error);
      if (!/certificate/i.test(reason)) throw new PassingFault(`phpIPAM did not answer ${method} ${target}: ${reason}`);
      throw new InstallerError(ExitCode.config, `The certificate of phpIPAM at ${url} is not trusted: ${reason}`, {
        next: "Call it by a name that its certificate has, and add its authority to vsphere.caFile or to the system's trust store.",
      });
    });

    const reply = parseJson(text, envelopeSchema);
    if (nothing && reply?.message === nothing) return undefined;
    if (reply && reply.code < 300) return reply.data;
    const code = reply?.code ?? status;
    const cause = reply ? (reply.message ?? '') : 'the reply is not from its API';
    const message = `phpIPAM answered ${code} to ${method} ${target}: ${cause}`;
    // Where its lock is off, the loser of a race for an address gets 409, or 500 from the table's unique key.
    if ([409, 429].includes(code) || (code >= 500 && !misconfigured.test(cause))) throw new PassingFault(message);
    if (cause.startsWith('No free addresses'))
      throw new InstallerError(ExitCode.infrastructure, `${this.place} has no free address left`, {
        next: 'Free some, and run the same command again.',
      });
    throw new InstallerError(ExitCode.config, message, {
      next: 'Check vsphere.addresses.phpipam and PHPIPAM_TOKEN. The API app needs to read and write.',
    });
  }
}
