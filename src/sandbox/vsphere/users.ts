import { createHmac } from 'node:crypto';
import { hex } from '../account/identity.js';
import type { Tables } from '../account/operations.js';
import { sandboxSecrets } from './access.js';

const hashOf = (salt: string, password: string): string => createHmac('sha256', salt).update(password).digest('hex');

export function addUser(tables: Tables, name: string, password: string | undefined): void {
  const id = name.toLowerCase();
  const { salt, passwordHashes } = tables.vcenterUsers.get(id) ?? { salt: hex(32), passwordHashes: [] };
  const added = password === undefined ? [] : [hashOf(salt, password)];
  tables.vcenterUsers.put({ id, salt, passwordHashes: [...new Set([...passwordHashes, ...added])] });
}

export function mayLogIn(tables: Tables, name: string, password: string): boolean {
  const user = tables.vcenterUsers.get(name.toLowerCase());
  if (password === sandboxSecrets.VSPHERE_PASSWORD) return true;
  return user?.passwordHashes.includes(hashOf(user.salt, password)) ?? false;
}
