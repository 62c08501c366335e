import ipaddr from 'ipaddr.js';
import * as z from 'zod';
import type { Checked } from './check.js';
import { isDomain, textWhere, withoutFinalDot } from './fields.js';
import type { Problems } from './problems.js';

/** The URL may hold a password, so the message does not repeat it. */
function proxyUrl(...schemes: string[]): z.ZodString {
  return textWhere((value) =>
    URL.canParse(value) && !/\s/.test(value) && schemes.some((scheme) => value.toLowerCase().startsWith(`${scheme}://`))
      ? undefined
      : `is not an ${schemes.join(' or ')} URL. Write http://[user:password@]host:port, with the password percent-encoded`,
  );
}

const isExemption = (entry: string): boolean =>
  isDomain(withoutFinalDot(entry).replace(/^\./, '')) || ipaddr.isValid(entry) || ipaddr.isValidCIDR(entry);

const noProxy = textWhere((value) => {
  const bad = value === '*' ? -1 : value.split(',').findIndex((entry) => !isExemption(entry));
  if (bad < 0) return undefined;
  return `its entry ${bad + 1} is not a domain, address or CIDR. Separate them with commas and no spaces, and write subdomains as .example.com`;
});

export const proxySchema = z.object({
  httpProxy: proxyUrl('http').optional(),
  httpsProxy: proxyUrl('http', 'https').optional(),
  noProxy: noProxy.optional(),
});

export function checkProxy(proxy: Checked<z.output<typeof proxySchema>> | undefined, problems: Problems): void {
  if (!proxy || proxy.httpProxy || proxy.httpsProxy) return;
  if (problems.touches(['proxy', 'httpProxy']) || problems.touches(['proxy', 'httpsProxy'])) return;
  problems.add(['proxy'], 'names no proxy. Set httpProxy or httpsProxy, or remove the section');
}
