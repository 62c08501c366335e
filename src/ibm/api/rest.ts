import { BaseService } from 'ibm-cloud-sdk-core';
import * as z from 'zod';
import { unlessGone } from './errors.js';
import type { CallOptions, Session } from './session.js';

type Query = Record<string, string | number | undefined>;

interface Request {
  query?: Query;
  headers?: Record<string, string>;
  body?: unknown;
}

/** A path whose values are escaped. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/** A client for a service that has no installable SDK. `common` goes into every request. */
export class Rest extends BaseService {
  constructor(
    private readonly session: Session,
    private readonly service: string,
    url: string,
    private readonly common: () => Promise<Request> = async () => ({}),
  ) {
    super(session.clientOptions(url));
  }

  send<T>(method: string, url: string, reply: z.ZodType<T>, request: Request = {}, options?: CallOptions<T>) {
    const attempt = async () => {
      const common = await this.common();
      const query = Object.entries({ ...common.query, ...request.query }).filter(([, value]) => value !== undefined);
      return this.createRequest({
        options: { method, url, qs: Object.fromEntries(query), body: request.body },
        defaultOptions: { ...this.baseOptions, headers: { ...common.headers, ...request.headers } },
      });
    };
    return this.session.call(this.service, `${method} ${url}`, reply, attempt, options);
  }

  get<T>(url: string, reply: z.ZodType<T>, query: Query = {}): Promise<T> {
    return this.send('GET', url, reply, { query });
  }

  find<T>(url: string, reply: z.ZodType<T>): Promise<T | undefined> {
    return unlessGone(this.get(url, reply));
  }

  async delete(url: string): Promise<void> {
    await unlessGone(this.send('DELETE', url, z.unknown()));
  }

  /** A list that is an array under `key`, paged by `next.href` as VPC and transit gateways do it. */
  list<T>(url: string, key: string, item: z.ZodType<T>, query: Query = {}): Promise<T[]> {
    const reply = pageOf(
      key,
      item,
      'next',
      z.object({ href: linkTo('start') }).transform((next) => next.href),
    );
    return allPages((start) => this.get(url, reply, { ...query, start }));
  }
}

export interface Page<T> {
  items: T[];
  next?: string | undefined;
}

/** Reads `{[key]: [...], [nextKey]: ...}` as a page. */
export function pageOf<T>(key: string, item: z.ZodType<T>, nextKey: string, next: z.ZodType<string | undefined>) {
  return z
    .object({ [key]: z.array(item), [nextKey]: next.nullish() })
    .transform((body) => ({ items: body[key], next: body[nextKey] ?? undefined }) as Page<T>);
}

/** The paging token in a link to the next page. A link without one must not pass for the end of the list. */
export function linkTo(parameter: string): z.ZodType<string | undefined> {
  return z
    .string()
    .transform((link) => (link ? new URLSearchParams(link.split('?')[1]).get(parameter) : undefined))
    .pipe(z.string().optional());
}

export async function allPages<T>(page: (token: string | undefined) => Promise<Page<T>>): Promise<T[]> {
  const all: T[] = [];
  let token: string | undefined;
  do {
    const { items, next } = await page(token);
    all.push(...items);
    token = next;
  } while (token);
  return all;
}

/** Go services write an empty list as null. */
export const listOf = <T>(item: z.ZodType<T>) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
