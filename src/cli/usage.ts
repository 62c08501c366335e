import type { Command, CommanderError } from 'commander';
import type { Event } from '../engine/events.js';
import { wordsOf } from './help.js';

/** Words a mistake on the command line like any other error, and as JSON too if `--json` is anywhere on it. */
export function reportUsageErrors(command: Command, argv: string[]): void {
  for (const child of command.commands) reportUsageErrors(child, argv);
  command.configureOutput({ outputError: () => undefined }).exitOverride((error) => {
    if (error.exitCode === 0) return;
    const message = describe(error, command);
    const next = `Run \`${['installer', ...wordsOf(command)].join(' ')} --help\`.`;
    const event: Event = { type: 'error', exitCode: error.exitCode, message, next };
    if (argv.includes('--json'))
      process.stdout.write(`${JSON.stringify({ time: new Date().toISOString(), ...event })}\n`);
    if (error.code !== 'commander.help') process.stderr.write(`Error: ${message}\nNext: ${next}\n`);
  });
}

function describe({ code, message }: CommanderError, command: Command): string {
  if (code === 'commander.help') return `Name a command: ${command.commands.map((each) => each.name()).join(', ')}.`;
  return (
    message
      .replace(/^error: (.)/, (_, first: string) => first.toUpperCase())
      // What follows an unknown flag may be a secret, and so may a stray word.
      .replace(/^(Unknown option '[^=]*)=.*'/s, "$1'")
      .replace(/^(Too many arguments.*? but got \d+):.*/s, '$1.')
      .replace(/\n\((Did you mean .*)\)$/, '. $1')
  );
}
