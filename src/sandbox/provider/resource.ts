import parseDuration from 'parse-duration';
import type { Shape } from './schema.js';
import type { Session } from './session.js';
import { at, equivalent, isUnknown, isZero, listOf, textAt, type Value, type Values } from './values.js';

/** One row of the provider's table. A read follows each create and update. */
export interface ResourceType<S extends Session = Session> {
  /** The arguments that are implemented; nested ones by their dotted path. */
  arguments: string[];
  /** Those that `update` implements. A change to another is an error, unless it forces replacement. */
  updates?: string[];
  /** Written with the plugin framework: Terraform holds it to its plan, and a failure stores nothing. */
  strict?: true;
  /** The real provider's checks at plan time, which may also amend the planned values. */
  checkPlan?(resource: Resource<S>): void | Promise<void>;
  /** The arguments that force replacement in this plan only. */
  replacedBy?(resource: Resource<S>): string[];
  create(resource: Resource<S>): Promise<void>;
  /** False if the resource is gone. */
  read(resource: Resource<S>): Promise<boolean>;
  update?(resource: Resource<S>): Promise<void>;
  delete(resource: Resource<S>): Promise<void>;
  /** What an import sets beyond the ID, before the read. */
  import?(resource: Resource<S>): Promise<void>;
}

type Phase = 'create' | 'update' | 'delete';
const DEFAULT_TIMEOUT = '20m';

/** One resource during one operation. */
export class Resource<S extends Session = Session> {
  readonly state: Values;
  private readonly startedAt = Date.now();

  constructor(
    readonly session: S,
    private readonly shape: Shape,
    readonly prior: Values | null,
    state: Values,
  ) {
    this.state = { ...state };
  }

  /** Once it is set, a failed create leaves a tainted resource. */
  get id(): string {
    return this.text('id');
  }
  set id(id: string) {
    this.state.id = id;
  }

  /** The parts of a composite ID, given a form such as `balancer/pool`. */
  idParts(form: string, separator = '/'): string[] {
    const parts = this.id.split(separator);
    if (parts.length < form.split(separator).length) throw new Error(`The ID "${this.id}" is not of the form ${form}`);
    return parts;
  }

  /** Undefined unless the value is known and not zero, so that a request leaves it out. */
  get(path: string): Value | undefined {
    const value = at(this.state, path);
    return isUnknown(value) || isZero(value) ? undefined : value;
  }

  text(path: string): string {
    return String(this.get(path) ?? '');
  }

  texts(path: string): string[] {
    return listOf(this.get(path)).map(String);
  }

  /** `{ id }`, as most APIs refer to another resource. */
  reference(path: string): { id: string } | undefined {
    return this.get(path) ? { id: this.text(path) } : undefined;
  }

  changed(...names: string[]): boolean {
    return names.some((name) => !equivalent(this.prior?.[name], this.state[name]));
  }

  set(values: Values): void {
    Object.assign(this.state, values);
  }

  /** The defaults of the top level, or of the nested block at `path`. */
  defaults(path?: string): Values {
    const prefix = path ? `${path}.` : '';
    const own = Object.entries(this.shape.rules).filter(([name]) => name.replace(/[^.]+$/, '') === prefix);
    return Object.fromEntries(own.map(([name, rule]) => [name.slice(prefix.length), rule.default ?? null]));
  }

  /** Copies what the body has: the fields that bear an attribute's name, and those at `paths`. */
  copy(body: Values, names: string[], paths: Record<string, string> = {}): void {
    for (const name of names) this.copy(body, [], { [name]: name });
    for (const [name, path] of Object.entries(paths)) this.state[name] = at(body, path) ?? this.state[name] ?? null;
  }

  /** Polls until `isDone`, within the phase's time-out, which runs in real time. */
  async waitFor(what: string, phase: Phase, isDone: () => Promise<boolean>, everyMs = 10_000): Promise<void> {
    const timeout = textAt(this.state, `timeouts.${phase}`) || this.shape.timeouts[phase] || DEFAULT_TIMEOUT;
    const limitMs = parseDuration(timeout);
    if (limitMs === null) throw new Error(`The ${phase} timeout "${timeout}" is not a duration`);
    if (await this.session.poll(isDone, this.startedAt + limitMs, everyMs)) return;
    throw new Error(`timeout while waiting for ${what} (timeout: ${timeout})`);
  }
}
