// The process that hosts one sandbox directory. Arguments: the directory and the speed.
import { once } from 'node:events';
import { openSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { lock } from 'proper-lockfile';
import { messageOf } from '../../errors.js';
import { dial } from './channel.js';
import { Control } from './control.js';
import { identityOf, type Place, placeOf } from './place.js';

const CHECK_EVERY_MS = 200;
const IDLE_LIMIT_MS = 15_000;

/** Listening on the socket is what makes a process the host, and the kernel ends that however the process dies. */
async function claim(place: Place, server: Server): Promise<boolean> {
  const unlock = await lock(place.socket, { realpath: false, retries: { retries: 1500, factor: 1, minTimeout: 20 } });
  try {
    const rival = await dial(place.socket);
    rival?.destroy();
    if (rival) return false;
    rmSync(place.socket, { force: true });
    await once(server.listen(place.socket), 'listening');
    return true;
  } finally {
    await unlock();
  }
}

async function host(dir: string, speed: number): Promise<void> {
  // While the directory is open, no new one can take its inode and so its identity.
  openSync(dir, 'r');
  const identity = identityOf(dir);
  if (!identity) return;
  const place = placeOf(identity);
  const control = new Control();
  const server = createServer((socket) => control.accept(socket));
  if (!(await claim(place, server))) return;
  const isDeleted = (): boolean => identityOf(dir) !== identity;
  process.on('exit', (code) => {
    // After a failure the log stays, to say why.
    if (code === 0 || isDeleted()) rmSync(place.scratch, { recursive: true, force: true });
    rmSync(place.socket, { force: true });
  });

  // Loaded only now, so that losing the claim is cheap.
  const { startServices } = await import('./services.js');
  const services = await startServices(dir, speed, place.scratch);

  let leaving = false;
  async function leave(): Promise<void> {
    if (leaving) return;
    leaving = true;
    control.refuseAll();
    if (!isDeleted()) await services.close();
    process.exit();
  }

  process.on('SIGTERM', leave).on('SIGINT', leave);
  control.open({
    ...services.calls,
    stop() {
      setImmediate(leave);
      return process.pid;
    },
  });

  let activeAt = Date.now();
  setInterval(() => {
    if (services.hasTerraform() || control.hasClients()) activeAt = Date.now();
    if (Date.now() - activeAt > IDLE_LIMIT_MS || isDeleted()) void leave();
  }, CHECK_EVERY_MS);
}

const [dir = '', speed] = process.argv.slice(2);
await host(dir, Number(speed)).catch((error: unknown) => {
  console.error(messageOf(error));
  process.exit(1);
});
