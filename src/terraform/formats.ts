import * as z from 'zod';
import { parseJson } from '../json.js';

const attributes = z.record(z.string(), z.unknown());
export type Attributes = z.infer<typeof attributes>;

/** A root module in Terraform's JSON syntax. */
export interface Configuration {
  terraform: Attributes;
  provider: Attributes;
  variable?: Record<string, Attributes>;
  resource?: Record<string, Record<string, Attributes>>;
  output?: Record<string, Attributes>;
}

/** What `terraform output -json` prints, and a state holds. */
export const outputsSchema = z
  .record(z.string(), z.object({ value: z.unknown() }))
  .transform((outputs) => Object.fromEntries(Object.entries(outputs).map(([name, { value }]) => [name, value])));

const stateSchema = z.object({
  outputs: outputsSchema.default({}),
  resources: z.array(
    z.object({
      type: z.string(),
      name: z.string(),
      instances: z.array(z.object({ index_key: z.string().optional(), status: z.string().optional(), attributes })),
    }),
  ),
});

export interface StateEntry {
  address: string;
  type: string;
  tainted: boolean;
  attributes: Attributes;
}

export interface State {
  outputs: Attributes;
  entries: StateEntry[];
}

export const emptyState: State = { outputs: {}, entries: [] };

/** Nothing if the content is not a state. */
export function parseState(content: Buffer): State | undefined {
  const state = parseJson(content, stateSchema);
  if (!state) return undefined;
  const entries = state.resources.flatMap(({ type, name, instances }) =>
    instances.map(({ index_key: key, status, attributes }) => ({
      address: `${type}.${name}${key === undefined ? '' : `[${JSON.stringify(key)}]`}`,
      type,
      tainted: status === 'tainted',
      attributes,
    })),
  );
  return { outputs: state.outputs, entries };
}

const planSchema = z.object({
  resource_changes: z
    .array(
      z.object({
        address: z.string(),
        type: z.string(),
        change: z.object({
          actions: z.array(z.string()),
          before: attributes.nullable(),
          after: attributes.nullable(),
          after_unknown: attributes.default({}),
          replace_paths: z.array(z.array(z.union([z.string(), z.number()]))).default([]),
          importing: z.unknown().optional(),
        }),
      }),
    )
    .default([]),
});

export interface Change {
  address: string;
  type: string;
  action: 'add' | 'adopt' | 'change' | 'replace' | 'remove';
  /** The planned attributes, without those that only an apply will tell. */
  planned: Attributes;
  /** For a change, the arguments that differ. For a replacement, those that force it. */
  arguments: string[];
}

/** Nothing if the text is not a plan. */
export function parseChanges(planJson: string): Change[] | undefined {
  return parseJson(planJson, planSchema)?.resource_changes.flatMap(({ address, type, change }) => {
    const { actions, before, after, replace_paths: replacePaths, importing } = change;
    const action = actionOf(actions, importing !== undefined);
    if (!action) return [];
    const planned = after ?? {};
    const differing = Object.keys(planned).filter(
      (name) => JSON.stringify(planned[name]) !== JSON.stringify(before?.[name]),
    );
    // Time-outs are Terraform's own. They differ after an import under --timeout, though the resource does not.
    const isKnown = !Object.values(change.after_unknown).includes(true);
    if (action === 'change' && isKnown && differing.join() === 'timeouts') return [];
    const forcing = replacePaths.map(([name]) => String(name));
    return [{ address, type, action, planned, arguments: action === 'change' ? differing : forcing }];
  });
}

function actionOf(actions: string[], importing: boolean): Change['action'] | undefined {
  if (actions.length > 1) return 'replace';
  if (importing) return 'adopt';
  return ({ create: 'add', update: 'change', delete: 'remove' } as const)[actions.join()];
}

/** A line that Terraform prints under `-json`. */
export const messageSchema = z.object({
  type: z.string(),
  '@message': z.string(),
  '@timestamp': z.string().optional(),
  hook: z.object({ resource: z.object({ addr: z.string() }), action: z.string().optional() }).optional(),
  diagnostic: z
    .object({ severity: z.string(), summary: z.string(), detail: z.string(), address: z.string().optional() })
    .optional(),
});
export type Message = z.infer<typeof messageSchema>;

/** The errors, each as `addresses: text`. That of a delete comes without an address, and gets those that lack an error. */
export function causesIn(messages: Message[]): string[] {
  const errors = messages.flatMap(({ diagnostic }) => (diagnostic?.severity === 'error' ? [diagnostic] : []));
  const unexplained = messages
    .flatMap(({ type, hook }) => (type === 'apply_errored' && hook ? [hook.resource.addr] : []))
    .filter((errored) => !errors.some(({ address }) => address === errored));
  return errors.map(({ address, summary, detail }) =>
    [address || unexplained.join(', '), summary.trim(), detail.trim()].filter(Boolean).join(': '),
  );
}

export const addressesIn = (cause: string): string[] => cause.replace(/: .*/s, '').split(', ');
