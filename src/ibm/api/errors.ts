import { XMLParser } from 'fast-xml-parser';
import * as z from 'zod';
import { ExitCode, InstallerError, messageOf } from '../../errors.js';

/** A call that IBM Cloud refused or did not answer. It keeps nothing of the request, which may hold secrets. */
export class IbmError extends InstallerError {
  constructor(
    message: string,
    /** Absent when no answer came. */
    readonly status: number | undefined,
    readonly retryAfterMs: number | undefined,
  ) {
    super(ExitCode.infrastructure, message);
  }

  get passing(): boolean {
    return this.status === undefined || this.status === 429 || (this.status >= 500 && this.status !== 501);
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]): error is IbmError =>
  error instanceof IbmError && error.status !== undefined && statuses.includes(error.status);

/** Nothing if, and only if, the service says that the resource does not exist. */
export async function unlessGone<T>(answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (hasStatus(error, 404, 410)) return undefined;
    throw error;
  }
}

const sdkError = z.object({
  status: z.number().optional(),
  headers: z.looseObject({ 'retry-after': z.string().optional() }).optional().catch(undefined),
  result: z.unknown().optional(),
});

const words = z.string().min(1);

/** Each service has its own error body. The SDK's summary drops Power's detail and the reason for a 403. */
const explanation = z.union([
  z.object({ description: words }).transform((body) => body.description),
  z
    .object({ errors: z.array(z.object({ message: words })).min(1) })
    .transform((body) => body.errors.map((each) => each.message).join('; ')),
  z.object({ errorMessage: words }).transform((body) => body.errorMessage),
  z.object({ message: words }).transform((body) => body.message),
  z.object({ Error: z.object({ Code: words, Message: words }) }).transform(({ Error: e }) => `${e.Code}: ${e.Message}`),
]);

export function toIbmError(service: string, call: string, error: unknown): IbmError {
  const { status, headers, result } = sdkError.safeParse(error).data ?? {};
  const body = typeof result === 'string' && result.startsWith('<?xml') ? new XMLParser().parse(result) : result;
  const said = explanation.safeParse(body).data ?? messageOf(error);
  const isUntrusted = status === undefined && /certificate/i.test(said);
  const hint = isUntrusted ? '. If a proxy signs the certificate, name its authority in NODE_EXTRA_CA_CERTS' : '';
  const message = `${service}: ${call} failed${status ? ` (${status})` : ''}: ${said}${hint}`;
  return new IbmError(message, status, delayOf(headers?.['retry-after']));
}

function delayOf(retryAfter: string | undefined): number | undefined {
  if (!retryAfter) return undefined;
  const delay = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return delay >= 0 ? delay : undefined;
}
