import { createHash } from 'node:crypto';
import { decodeJwt } from 'jose';
import type { Account } from '../../account/account.js';
import { accountId, ownerIamId } from '../../account/identity.js';
import { type App, type Call, refuse } from '../http.js';

const lifetimeSeconds = 3600;

const encode = (part: object): string => Buffer.from(JSON.stringify(part)).toString('base64url');

/** No client verifies the signature, so a checksum stands in for it and tokens outlive the process. */
const sealed = (content: string): string => `${content}.${createHash('sha256').update(content).digest('base64url')}`;

export const iamIdOfResourceKey = (id: string): string => `iam-ServiceId-${id}`;

function holderOf({ apiKey: ownerKey, tables }: Account, key: string): string | undefined {
  if (key === ownerKey) return ownerIamId;
  const resourceKey = tables.resourceKeys.find({ apiKey: key });
  return resourceKey ? iamIdOfResourceKey(resourceKey.id) : tables.apiKeys.find({ value: key })?.iamId;
}

export function loginRoutes(app: App, account: Account): void {
  app.post('/identity/token', async (c) => {
    const form = new URLSearchParams(await c.req.text());
    if (form.get('grant_type') !== 'urn:ibm:params:oauth:grant-type:apikey') {
      refuse(400, 'BXNIM0109E', 'The sandbox grants tokens for API keys only.');
    }
    const id =
      holderOf(account, form.get('apikey') ?? '') ?? refuse(400, 'BXNIM0415E', 'Provided API key could not be found.');
    const iat = Math.floor(Date.now() / 1000);
    const exp = iat + lifetimeSeconds;
    const iss = 'https://iam.cloud.ibm.com/identity';
    const claims = { id, iam_id: id, sub: id, iss, account: { valid: true, bss: accountId }, iat, exp };
    return c.json({
      access_token: sealed(`${encode({ alg: 'RS256' })}.${encode(claims)}`),
      refresh_token: 'not_supported',
      token_type: 'Bearer',
      expires_in: lifetimeSeconds,
      expiration: exp,
    });
  });
}

/** Sets the caller from the bearer token. CIS clients send it in a header of their own. */
export function authenticate(c: Call): void {
  const header = c.req.header('authorization') ?? c.req.header('x-auth-user-token') ?? '';
  const [, token, content] = /^(?:Bearer )+((\S+)\.[\w-]+)$/i.exec(header) ?? [];
  if (!content || sealed(content) !== token) refuse(401, 'not_authorized', 'The token is missing or invalid');
  const { sub = '', exp = 0 } = decodeJwt(token);
  if (exp * 1000 < Date.now()) refuse(401, 'token_expired', 'The token has expired');
  c.set('caller', sub);
}

export function requireToken(app: App): void {
  app.use((c, next) => {
    authenticate(c);
    return next();
  });
}
