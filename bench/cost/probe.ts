// Loaded into a measured process. It reports that process alone, without Terraform or the sandbox.
import { writeSync } from 'node:fs';

process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())));
