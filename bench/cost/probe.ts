// Loaded into a measured process. It reports that process alone, without Terraform or the sandbox.
import { subscribe } from 'node:diagnostics_channel';
import { writeSync } from 'node:fs';

export type Usage = NodeJS.ResourceUsage & { requests: number };

let requests = 0;
for (const channel of ['http.client.request.start', 'undici:request:create']) subscribe(channel, () => requests++);
process.on('exit', () => writeSync(3, JSON.stringify({ ...process.resourceUsage(), requests })));
