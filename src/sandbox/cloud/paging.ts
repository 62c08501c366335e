import * as z from 'zod';
import { type Call, refuse, text } from './http.js';

export const pageSize = (usual: number, most: number) => z.coerce.number().int().min(1).max(most).default(usual);

interface Listed {
  id: string;
  createdAt: string;
}

/** One page, oldest first. A token marks a place in that order, so deleting while paging skips nothing. */
export function page<T extends Listed>(rows: readonly T[], limit: number, token: string | undefined) {
  const from = Buffer.from(token ?? '', 'base64url').toString();
  if (token && !/^\d{4}-\S+ \S/.test(from)) refuse(400, 'invalid_start', `${token} is not a page token`);
  const rest = rows
    .map((row) => ({ row, place: `${row.createdAt} ${row.id}` }))
    .filter(({ place }) => place >= from)
    .sort((a, b) => (a.place < b.place ? -1 : 1));
  const following = rest[limit];
  return {
    rows: rest.slice(0, limit).map(({ row }) => row),
    next: following && Buffer.from(following.place).toString('base64url'),
  };
}

/** The request's URL with another page token, or with none. */
export function pageUrl(c: Call, parameter: string, token?: string): URL {
  const url = new URL(c.req.url);
  if (token) url.searchParams.set(parameter, token);
  else url.searchParams.delete(parameter);
  return url;
}

export const startAndLimit = { start: text, limit: pageSize(50, 100) };

/** A collection as the VPC service pages it. Transit gateways and policies also spell out the token. */
export function collection<T extends Listed>(
  c: Call,
  field: string,
  rows: readonly T[],
  view: (row: T) => object,
  { start, limit, withToken }: { start?: string | undefined; limit: number; withToken?: boolean },
) {
  const { rows: shown, next } = page(rows, limit, start);
  return {
    [field]: shown.map(view),
    limit,
    first: { href: pageUrl(c, 'start').href },
    next: next && { href: pageUrl(c, 'start', next).href, start: withToken ? next : undefined },
  };
}
