import { setMaxListeners } from 'node:events';
import { ExitCode, InstallerError, messageOf } from '../errors.js';
import { removeAbandonedScratch } from '../scratch.js';
import type { Start } from './program.js';
import { Reporter } from './reporter.js';

/** Runs a command, turning signals into one orderly stop and errors into a message and an exit code. */
export const execute: Start = async (kind, load, options, args) => {
  // It fails to load for a user with no home folder, which only the commands that need the cache should mind.
  (await import('./cache.js').catch(() => undefined))?.cacheCompiledCode();
  const reporter = new Reporter(options, kind);
  const interruption = new AbortController();
  const { signal } = interruption;
  const cleanUps: (() => void | Promise<void>)[] = [];
  const interrupt = (): void => {
    if (kind === 'long')
      reporter.say(
        'warn',
        signal.aborted
          ? 'Still waiting for Terraform to save its state.'
          : 'Stopping once Terraform has saved its state.',
      );
    interruption.abort();
  };
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, interrupt);
  // Output that nobody reads any more is no reason to abandon Terraform.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  // A write past the file size limit then fails as one to a full disk does. Our libraries would die of the signal.
  process.on('SIGXFSZ', () => undefined);
  setMaxListeners(0, signal);

  try {
    if (kind === 'long') {
      // On a large machine V8 lets the heap grow to several times what is in use, and a large account's pages fill it.
      process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=50');
      await reporter.showLiveOnTerminal();
    }
    await (await load())({ options, args, reporter, signal, defer: (cleanUp) => cleanUps.push(cleanUp) });
  } catch (error) {
    const failure = signal.aborted
      ? new InstallerError(ExitCode.interrupted, 'Interrupted.', { next: 'Run the same command again to continue.' })
      : error instanceof InstallerError
        ? error
        : new InstallerError(ExitCode.other, messageOf(error), { cause: error });
    reporter.fail(failure);
    process.exitCode = failure.exitCode;
  } finally {
    // A wait whose sibling failed would otherwise keep the process alive.
    interruption.abort();
    // Last, since by now we have waited for any Terraform that a killed run left working.
    if (kind === 'long') await removeAbandonedScratch();
    reporter.close();
    // One that fails changes nothing about how the command went.
    for (const cleanUp of cleanUps.reverse()) await Promise.allSettled([cleanUp()]);
  }
};
