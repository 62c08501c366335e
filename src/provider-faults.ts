/** Whole words, and not a part of a resource's name. */
export const words = (...phrases: string[]): RegExp =>
  new RegExp(`(?<![a-z0-9.-])(${phrases.join('|')})(?![a-z0-9-]|\\.[a-z0-9])`, 'i');

const outage = words(
  ...['internal (server )?error', 'bad gateway', 'service (is )?unavailable', 'gateway time-?out'],
  ...['connection (reset|refused)', 'broken pipe', '(?<=: |unexpected )EOF', 'i/o timeout', 'TLS handshake timeout'],
  ...['deadline exceeded', 'no such host', 'server misbehaving', 'server sent GOAWAY'],
);

/** Whether a provider says, in Go's words, that a server is down or out of reach. */
export const isOutage = (cause: string): boolean => outage.test(cause);
