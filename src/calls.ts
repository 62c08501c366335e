import type * as z from 'zod';
import { ExitCode, InstallerError } from './errors.js';
import { seconds } from './wait.js';

/** The pause after a call to a service has failed this many times. */
export const backOffMs = (attempt: number): number =>
  Math.min(seconds(2 ** (attempt - 1)), seconds(15)) * (1 + Math.random() / 4);

export function parseReply<T>(call: string, reply: z.ZodType<T>, body: unknown): T {
  const parsed = reply.safeParse(body);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, 3).map((issue) => `${issue.path.join('.')}: ${issue.message}`);
  throw new InstallerError(ExitCode.infrastructure, `${call} gave an unexpected reply: ${problems.join('; ')}`);
}
