import { messageOf } from '../../errors.js';
import { plan } from './plan.js';
import { type Diagnostic, ERROR, pathTo } from './protocol.js';
import type { Provider } from './providers.js';
import { Resource, type ResourceType } from './resource.js';
import { attributesOf, conform, type Shape } from './schema.js';
import type { Session } from './session.js';
import { validate } from './validate.js';
import { isUnknown, pack, type Values } from './values.js';

export const failure = (error: unknown): Diagnostic[] => [{ severity: ERROR, summary: messageOf(error) }];

/** What Terraform can ask about one resource type. Each method returns the protocol's reply. */
export class Lifecycle {
  private readonly shape: Shape;
  private readonly type: ResourceType;

  constructor(
    { shapes, types }: Provider,
    private readonly name: string,
  ) {
    const [shape, type] = [shapes.resources[name], types[name]];
    if (!shape || !type) throw new Error(`The sandbox's provider does not implement the resource type ${name}`);
    this.shape = shape;
    this.type = type;
  }

  validate(config: Values): object {
    return { diagnostics: validate(this.shape, this.type.arguments, config) };
  }

  upgrade(stored: Values): object {
    return { state: this.packed(stored) };
  }

  async plan(session: Session, prior: Values | null, config: Values | null): Promise<object> {
    if (!config) return { state: pack(null) };
    const { state, replace } = plan(this.shape, prior, config);
    const resource = new Resource(session, this.shape, prior, state);
    await this.type.checkPlan?.(resource);
    if (prior) replace.push(...(this.type.replacedBy?.(resource) ?? []));
    return { state: pack(resource.state), replace: replace.map(pathTo), legacyTypeSystem: !this.type.strict };
  }

  async read(session: Session, prior: Values | null): Promise<object> {
    const resource = new Resource(session, this.shape, prior, prior ?? {});
    return { state: this.packed(prior && (await this.type.read(resource)) ? resource.state : null) };
  }

  async import(session: Session, id: string): Promise<object> {
    const resource = new Resource(session, this.shape, null, { id });
    await this.type.import?.(resource);
    return { imported: [{ type: this.name, state: this.packed(resource.state) }] };
  }

  async apply(session: Session, prior: Values | null, planned: Values | null): Promise<object> {
    const resource = new Resource(session, this.shape, prior, planned ?? prior ?? {});
    try {
      if (!planned) await this.type.delete(resource);
      else if (prior) await this.update(resource);
      else await this.type.create(resource);
      const exists = planned && (await this.type.read(resource));
      if (planned && !this.type.strict) resource.set(this.knownSets(planned));
      return { state: this.packed(exists ? resource.state : null), legacyTypeSystem: !this.type.strict };
    } catch (error) {
      if (this.type.strict) return { state: this.packed(prior), diagnostics: failure(error) };
      // As in the real provider, even a failed update stores the planned values.
      const state = this.packed(resource.id ? resource.state : null);
      return { state, diagnostics: failure(error), legacyTypeSystem: true };
    }
  }

  private async update(resource: Resource): Promise<void> {
    await this.type.update?.(resource);
    const roots = new Set(this.type.arguments.map((path) => path.replace(/\..*/, '')));
    const unmet = [...roots].filter((name) => resource.changed(name) && !this.type.updates?.includes(name));
    if (unmet.length === 0) return;
    for (const name of unmet) resource.set({ [name]: resource.prior?.[name] ?? null });
    throw new Error(`The sandbox's provider does not implement a change to ${unmet.join(', ')} of ${this.name}`);
  }

  /** The SDK takes a planned set for the applied one, so a difference shows only at the next refresh. */
  private knownSets(planned: Values): Values {
    const sets = attributesOf(this.shape.block).filter(([name, { type }]) => {
      const value = planned[name];
      return type[0] === 'set' && Array.isArray(value) && !value.some(isUnknown);
    });
    return Object.fromEntries(sets.map(([name]) => [name, planned[name] ?? null]));
  }

  private packed(state: Values | null): object {
    return pack(state && conform(this.shape.block, state));
  }
}
