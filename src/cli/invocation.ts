import type { Options } from './options.js';
import type { Reporter } from './reporter.js';

/** One run of one command. */
export interface Invocation {
  options: Options;
  args: string[];
  reporter: Reporter;
  /** Aborts on the first SIGINT or SIGTERM. */
  signal: AbortSignal;
  /** Runs when the command ends, however it does. The last one given runs first. */
  defer(cleanUp: () => void | Promise<void>): void;
}
