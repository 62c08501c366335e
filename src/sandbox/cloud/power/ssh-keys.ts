import sshpk from 'sshpk';
import * as z from 'zod';
import { messageOf } from '../../../errors.js';
import type { Account } from '../../account/account.js';
import { named } from '../../account/identity.js';
import type { SshKey } from '../../account/model.js';
import { type App, body, type Call, found, refuse, takes } from '../http.js';
import { workspaceOf } from './workspaces.js';

export function visibleKeys(c: Call): SshKey[] {
  const { id } = workspaceOf(c);
  return c.var.account.tables.sshKeys.all().filter((key) => key.workspaceId === id || key.visibility === 'account');
}

function typeOf(publicKey: string): string {
  try {
    return sshpk.parseKey(publicKey, 'ssh').type;
  } catch (error) {
    return refuse(400, 'bad_request', `sshKey is not a public key: ${messageOf(error)}`);
  }
}

const view = (c: Call, key: SshKey) => ({
  id: key.id,
  name: key.name,
  sshKey: key.publicKey,
  description: key.description,
  visibility: key.visibility,
  creationDate: key.createdAt,
  primaryWorkspace: key.workspaceId === workspaceOf(c).id,
});

export function sshKeyRoutes(app: App, { tables: { sshKeys } }: Account): void {
  const keyOf = (c: Call, id: string) =>
    found(
      visibleKeys(c).find((key) => key.id === id || key.name === id),
      `ssh key ${id}`,
    );

  async function store(c: Call, old?: SshKey): Promise<SshKey> {
    const { name, sshKey, ...rest } = await body(c, {
      name: z
        .string()
        .max(128)
        .regex(/^[\w-]+( +[\w-]+)*$/),
      sshKey: z.string().trim(),
      description: z.string().default(''),
      visibility: z.enum(['workspace', 'account']).default('workspace'),
    });
    if (typeOf(sshKey) !== 'rsa') refuse(400, 'bad_request', 'sshKey must be an RSA key');
    if (visibleKeys(c).some((key) => key.name === name && key.id !== old?.id))
      refuse(409, 'conflict', `ssh key ${name} already exists`);
    takes(c, 'ssh_key.create', name);
    return sshKeys.put({ ...named(name), workspaceId: workspaceOf(c).id, ...old, ...rest, name, publicKey: sshKey });
  }

  app.post('/v1/ssh-keys', async (c) => c.json(view(c, await store(c)), 201));
  app.put('/v1/ssh-keys/:id', async (c) => c.json(view(c, await store(c, keyOf(c, c.req.param('id'))))));
  app.get('/v1/ssh-keys', (c) => c.json({ sshKeys: visibleKeys(c).map((key) => view(c, key)) }));
  app.get('/v1/ssh-keys/:id', (c) => c.json(view(c, keyOf(c, c.req.param('id')))));
  app.delete('/v1/ssh-keys/:id', (c) => {
    const { id, name } = keyOf(c, c.req.param('id'));
    sshKeys.delete(id);
    takes(c, 'ssh_key.delete', name);
    return c.json({});
  });
}
