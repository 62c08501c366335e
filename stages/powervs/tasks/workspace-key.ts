import { generateKeyPair } from 'node:crypto';
import { promisify } from 'node:util';
import sshpk from 'sshpk';
import { task } from '../declare.js';

/** The Machine API needs a key in the workspace, and the workspace takes RSA alone. Nodes get the user's through Ignition. */
export const workspaceKey = task({
  name: 'workspace-key',
  stage: 'network',
  description: "Choose the workspace's SSH key: the user's if it is RSA, or else one whose private half is discarded",
  inputs: ['resource_group_id'],
  outputs: ['workspace_public_key'],
  run: async (_, { config }) => ({ workspace_public_key: config.rsaKey ?? (await throwAwayKey()) }),
});

async function throwAwayKey(): Promise<string> {
  const { publicKey } = await promisify(generateKeyPair)('rsa', { modulusLength: 2048 });
  const key = sshpk.parseKey(publicKey.export({ type: 'spki', format: 'pem' }), 'pem');
  return `ssh-rsa ${key.toBuffer('rfc4253').toString('base64')}`;
}
