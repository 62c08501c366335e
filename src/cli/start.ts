import { buildProgram } from './program.js';
import { reportUsageErrors } from './usage.js';

// Terraform's states and the assets hold secrets.
process.umask(0o077);
// These make IBM's SDK print the bodies of its requests, bootstrap.ign among them. It reads them when it loads.
delete process.env.DEBUG;
delete process.env.NODE_DEBUG;

const program = buildProgram(async (...command) => (await import('./execute.js')).execute(...command));
reportUsageErrors(program, process.argv);
void program.parseAsync();
