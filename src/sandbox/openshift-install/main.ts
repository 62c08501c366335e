#!/usr/bin/env node
// A stand-in for openshift-install: the commands that make assets, against the sandbox's cloud.
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { ExitCode, InstallerError, messageOf } from '../../errors.js';
import { type Log, levels } from './invocation.js';
import { chosenRelease, streamMetadata, versionText } from './release.js';

let log: Log = (level, message) => console.error(`level=${level} msg=${message}`);

function logTo(dir: string, lowest: number): Log {
  const toStderr = log;
  mkdirSync(dir, { recursive: true });
  return (level, message) => {
    const line = `time="${new Date().toISOString()}" level=${level} msg=${JSON.stringify(message)}\n`;
    appendFileSync(join(dir, '.openshift_install.log'), line);
    if (levels.indexOf(level) >= lowest) toStderr(level, message);
  };
}

async function run(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { dir: { type: 'string', default: '.' }, 'log-level': { type: 'string', default: 'info' } },
  });
  const lowest = levels.findIndex((level) => [level, level.replace('ing', '')].includes(values['log-level']));
  if (lowest < 0) throw new Error(`invalid log-level: not a valid logrus Level: "${values['log-level']}"`);
  const release = chosenRelease(process.env);
  const command = positionals.join(' ');
  switch (command) {
    case 'version':
      return console.log(versionText(release));
    case 'coreos print-stream-json':
      return console.log(JSON.stringify(streamMetadata(release), null, 2));
    case 'create manifests':
    case 'create ignition-configs': {
      log = logTo(values.dir, lowest);
      const { createManifests, createIgnitionConfigs } = await import('./create.js');
      const create = command === 'create manifests' ? createManifests : createIgnitionConfigs;
      return create({ dir: values.dir, release, env: process.env, log });
    }
    default:
      throw new Error(`unknown command "${command}" for the sandbox's "openshift-install"`);
  }
}

run().catch((error: unknown) => {
  log(error instanceof InstallerError ? 'error' : 'fatal', messageOf(error));
  process.exitCode = error instanceof InstallerError ? error.exitCode : ExitCode.other;
});
