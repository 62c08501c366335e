import { randomBytes } from 'node:crypto';
import { CompactEncrypt, compactDecrypt, errors } from 'jose';
import { ExitCode, InstallerError } from '../errors.js';
import { probeFolder, type Store } from './store.js';

export const passphraseVariable = 'INSTALLER_STATE_PASSPHRASE';

/** Holds the random key of every other object, itself encrypted with the passphrase. */
const keyObject = 'key.jwe';
const wrapping = 'PBES2-HS512+A256KW';
const rounds = 220_000;
const enc = 'A256GCM';

/** Terraform must read its states, and the rest holds no secret. */
const isSecret = (key: string): boolean => /^(assets|steps)\//.test(key);

/** The store with its secrets encrypted. A command that `writes` gives a new store its key. */
export async function withEncryption(
  store: Store,
  passphrase: string,
  { writes }: { writes: boolean },
): Promise<Store> {
  const password = Buffer.from(passphrase.normalize());
  let wrapped = await store.read(keyObject);
  if (!wrapped) {
    await refuseIfOccupied(store);
    const dataKey = randomBytes(32);
    if (!writes || (await store.create(keyObject, await wrap(dataKey, password)))) return encrypted(store, dataKey);
    wrapped = await store.read(keyObject);
  }
  try {
    const options = { keyManagementAlgorithms: [wrapping], maxPBES2Count: rounds };
    return encrypted(store, (await compactDecrypt(wrapped ?? '', password, options)).plaintext);
  } catch (error) {
    if (!(error instanceof errors.JWEDecryptionFailed)) throw damaged(store, keyObject);
    throw new InstallerError(ExitCode.config, `${passphraseVariable} is not the passphrase of ${store.location}.`, {
      next: 'Set the one that it was first used with. If that is lost, leave --state out and run `installer destroy cluster --infra-id ID` in an empty directory.',
    });
  }
}

const wrap = (dataKey: Uint8Array, password: Uint8Array): Promise<string> =>
  new CompactEncrypt(dataKey)
    .setProtectedHeader({ alg: wrapping, enc })
    .setKeyManagementParameters({ p2c: rounds })
    .encrypt(password);

/** `destroy cluster` empties folders such as assets/, which must not be someone else's. */
async function refuseIfOccupied(store: Store): Promise<void> {
  const keys = (await store.list('')).filter((key) => !key.startsWith(`${probeFolder}/`));
  if (keys.length === 0 || keys.includes(keyObject)) return;
  throw new InstallerError(ExitCode.config, `${store.location} has objects, such as ${keys[0]}, but no ${keyObject}.`, {
    next: `Give each cluster a prefix of its own. If this is one, restore ${keyObject} from a copy.`,
  });
}

function encrypted(store: Store, dataKey: Uint8Array): Store {
  // The header names the object, so that one cannot stand in for another.
  const seal = async (key: string, content: Buffer | string): Promise<Buffer | string> =>
    isSecret(key)
      ? new CompactEncrypt(Buffer.from(content)).setProtectedHeader({ alg: 'dir', enc, object: key }).encrypt(dataKey)
      : content;
  return {
    location: store.location,
    shared: store.shared,
    async read(key) {
      const content = await store.read(key);
      if (!content || !isSecret(key)) return content;
      const opened = await compactDecrypt(content, dataKey, { keyManagementAlgorithms: ['dir'] }).catch(
        () => undefined,
      );
      if (opened?.protectedHeader.object !== key) throw damaged(store, key);
      return Buffer.from(opened.plaintext);
    },
    write: async (key, content) => store.write(key, await seal(key, content)),
    create: async (key, content) => store.create(key, await seal(key, content)),
    remove: (key) => store.remove(key),
    list: (folder) => store.list(folder),
    backend: (key) => store.backend(key),
  };
}

function damaged(store: Store, key: string): InstallerError {
  return new InstallerError(ExitCode.other, `${store.location}/${key} is damaged, and cannot be decrypted.`, {
    next: `Restore it from a copy${key.startsWith('steps/') ? ', or delete it: its step then runs again' : ''}.`,
  });
}
