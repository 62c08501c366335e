#!/usr/bin/env node
import { buildProgram } from './program.js';

// Terraform's states and the assets hold secrets.
process.umask(0o077);

await buildProgram(async (...command) => (await import('./execute.js')).execute(...command)).parseAsync();
