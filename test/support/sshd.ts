import { once } from 'node:events';
import { chmodSync, chownSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import which from 'which';

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export async function newKey(path) {
  await execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', path]);
  return path;
}

/**
 * A real, unprivileged sshd on loopback that plays a bootstrap machine. nss_wrapper gives it the user `core`, and a
 * forced command moves the machine's two paths into its folder, so nothing on this system changes.
 */
export async function startSshd(publicKeyFile) {
  const home = mkdtempSync(join(tmpdir(), 'sshd-'));
  const file = (name) => join(home, name);
  const nobody = 65534;
  const [uid, gid] = process.getuid() === 0 ? [nobody, nobody] : [process.getuid(), process.getgid()];
  const port = await freePort();
  await newKey(file('host-key'));
  const files = {
    passwd: `core:x:${uid}:${gid}::${home}:/bin/sh`,
    group: `core:x:${gid}:`,
    authorized_keys: readFileSync(publicKeyFile, 'utf8'),
    'installer-gather.sh': `#!/bin/sh
touch started; while [ -e hold ]; do sleep 0.1; done
echo "Gathering"; echo "$@" > arguments; ssh-add -L > forwarded-keys
tar czf "log-bundle-$2.tar.gz" arguments forwarded-keys`,
    login: `#!/bin/sh\neval "$(printf %s "$SSH_ORIGINAL_COMMAND" | sed 's,/usr/local/bin/,./,; s,/home/core/,./,')"`,
    config: `ListenAddress 127.0.0.1:${port}
HostKey ${file('host-key')}
AuthorizedKeysFile ${file('authorized_keys')}
ForceCommand ${file('login')}
PidFile none
StrictModes no
PasswordAuthentication no`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(file(name), `${text}\n`, { mode: 0o700 });
  for (const name of ['.', ...readdirSync(home)]) chownSync(file(name), uid, gid);
  chmodSync(file('host-key'), 0o600);

  const env = { LD_PRELOAD: 'libnss_wrapper.so', NSS_WRAPPER_PASSWD: file('passwd'), NSS_WRAPPER_GROUP: file('group') };
  const program = await which('sshd', { path: `${process.env.PATH}:/usr/sbin` });
  const sshd = execa(program, ['-D', '-e', '-f', file('config')], {
    uid,
    gid,
    env,
    cwd: home,
    reject: false,
    buffer: false,
  });
  let log = '';
  sshd.stderr.on('data', (chunk) => (log += chunk));
  onTestFinished(async () => {
    rmSync(home, { recursive: true });
    sshd.kill();
    await sshd;
  });
  await expect.poll(() => log, { timeout: 60_000 }).toContain('Server listening');
  return { port, file };
}
