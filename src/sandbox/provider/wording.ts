import { messageOf } from '../../errors.js';

const GO_WORDS: Record<string, string> = {
  ECONNREFUSED: 'dial tcp: connect: connection refused',
  ECONNRESET: 'read tcp: read: connection reset by peer',
  EPIPE: 'write tcp: write: broken pipe',
  UND_ERR_SOCKET: 'EOF',
};

/** A call that got no answer, as Go's HTTP client reports it. */
export function silence(method: string, url: string, cause: unknown): string {
  const reason = GO_WORDS[(cause as NodeJS.ErrnoException).code ?? ''] ?? messageOf(cause);
  return `${method[0]}${method.slice(1).toLowerCase()} "${url}": ${reason}`;
}

/** For `catch`: says what was being done, in the real provider's words. */
export const failing =
  (doing: string) =>
  (cause: unknown): never => {
    throw new Error(`${doing}: ${messageOf(cause)}`, { cause });
  };
