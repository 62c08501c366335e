#!/usr/bin/env node
import { buildProgram } from './program.js';
import { reportUsageErrors } from './usage.js';

// Terraform's states and the assets hold secrets.
process.umask(0o077);

const program = buildProgram(async (...command) => (await import('./execute.js')).execute(...command));
reportUsageErrors(program, process.argv);
await program.parseAsync();
