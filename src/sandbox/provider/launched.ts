// The provider that its argument names, as a program that Terraform launches.
// It has no TLS, so it needs TF_DISABLE_PLUGIN_TLS=1.
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { ProviderName } from './providers.js';
import { createProvider } from './server.js';

const ORPHAN_CHECK_MS = 500;

// Only its owner can enter the folder, and /tmp keeps the socket's path short.
const folder = mkdtempSync('/tmp/installer-provider-');
const socketPath = join(folder, 'provider.sock');
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
// Ctrl-C is Terraform's to handle: it sends the Stop call.
process.on('SIGINT', () => undefined);

const parent = process.ppid;
setInterval(() => process.ppid === parent || process.exit(), ORPHAN_CHECK_MS);

const speed = (): number => Number(process.env.INSTALLER_SANDBOX_SPEED ?? 1000);
createProvider({ env: process.env, speed }, process.argv[2] as ProviderName)
  .on('connection', (socket) => socket.on('close', () => process.exit()))
  .listen(socketPath, () => process.stdout.write(`1|5|unix|${socketPath}|grpc|\n`));
