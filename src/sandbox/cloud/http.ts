import type { HttpBindings } from '@hono/node-server';
import type { Context, Hono } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import * as z from 'zod';
import { messageOf } from '../../errors.js';
import type { Account } from '../account/account.js';
import type { OperationName } from '../account/faults.js';

export interface Env {
  Bindings: HttpBindings;
  Variables: {
    account: Account;
    /** The caller's IAM ID. */
    caller: string;
    delay: [OperationName, string] | undefined;
  };
}
export type App = Hono<Env>;
export type Call = Context<Env>;

/** A refusal, which each service renders in its own form. */
export class ApiError extends Error {
  constructor(
    readonly status: ContentfulStatusCode,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function refuse(status: ContentfulStatusCode, code: string, message: string): never {
  throw new ApiError(status, code, message);
}

export function found<T>(row: T | undefined, what: string, code = 'not_found'): T {
  return row ?? refuse(404, code, `${what} not found`);
}

/** Makes the reply wait for as long as the operation takes. */
export function takes(c: Call, operation: OperationName, name: string): void {
  c.set('delay', [operation, name]);
}

export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) =>
    issue.code === 'unrecognized_keys'
      ? `the sandbox does not implement ${issue.keys.map((key) => [...issue.path, key].join('.')).join(', ')}`
      : `${issue.path.join('.')}: ${issue.message}`,
  );
  return refuse(400, 'bad_field', problems.join('; '));
}

/** Go clients send `null` for a list that is not set. */
export async function json(c: Call): Promise<unknown> {
  const text = await c.req.text();
  try {
    return JSON.parse(text, (_, field) => field ?? undefined);
  } catch (error) {
    return refuse(400, 'bad_request', `The body is not JSON: ${messageOf(error)}`);
  }
}

/** The JSON body, which may have no fields but these. */
export async function body<Shape extends z.ZodRawShape>(c: Call, shape: Shape) {
  return checked(z.strictObject(shape), await json(c));
}

/** The query, which may have no parameters but these and the API's version. */
export function query<Shape extends z.ZodRawShape>(c: Call, shape: Shape) {
  const { version: _version, generation: _generation, ...parameters } = c.req.query();
  return checked(z.strictObject(shape), parameters);
}

export const text = z.string().optional();
export const reference = z.strictObject({ id: z.string() });
/** A list that clients send along empty, and whose entries the sandbox does not implement. */
export const emptyList = z.array(z.unknown()).max(0, 'the sandbox does not implement it').optional();

export function withinQuota(used: number, limit: number, what: string): void {
  if (used >= limit) refuse(400, 'over_quota', `The quota of ${limit} ${what} has been reached`);
}

/** The resource group that a request names, or the account's default. */
export function resourceGroupOf(c: Call, id: string | undefined): string {
  const { resourceGroups } = c.var.account.tables;
  const group = id === undefined ? resourceGroups.find({ isDefault: true }) : resourceGroups.get(id);
  return group?.id ?? refuse(400, 'resource_group_not_found', `Resource group ${id} not found`);
}
