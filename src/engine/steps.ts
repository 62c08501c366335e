import type { TerraformStack } from 'cdktf';
import type * as z from 'zod';
import type { Pace } from '../wait.js';
import type { Kind } from './kinds.js';

export interface Stage {
  name: string;
  /** The stages that must be in place before this one. */
  needs: readonly string[];
}

/** Values by name. A name is also that of the Terraform output and variable that carry the value. */
export type Values = Record<string, unknown>;

/** The type of each value. Its `meta` holds a `description`, and `secret: true` where it must not be shown. */
export type ValueTypes = Record<string, z.ZodType>;

interface StepBase {
  name: string;
  description: string;
  /** A step with no stage runs when another step needs it. */
  stage?: string | undefined;
  /** Must all exist before the step starts. */
  inputs: readonly string[];
  /** Passed if they exist. The step runs again whenever a command produces one, and waits for its lock. */
  follows: readonly string[];
  outputs: readonly string[];
  /** What becomes of the step once the bootstrap machine is given up. Either way it never runs again. */
  afterBootstrap?: 'removed' | 'handed-over' | undefined;
}

/** Work that Terraform cannot do: look-ups, assets, secrets and waits. */
export interface Task extends StepBase {
  kind: 'task';
  /** Runs on every command. Other tasks run again only when their inputs change. */
  always?: boolean | undefined;
  /** Stands in for a stack that someone else applied, and takes its outputs from them. */
  external?: boolean;
  /** An export does not run it, since it changes something outside or waits for the user. */
  beyondExport?: boolean;
  /**
   * Shell commands that do the same in an export, given the inputs that are known. Each exported stack's outputs are
   * in `<stack>.json`.
   */
  byHand?(known: Values): string[];
  /** Of its recorded outputs, those that the user's files have since overtaken, each with the reason. Makes no call. */
  outdated?(outputs: Values): Partial<Record<string, string>>;
  run(inputs: Values, pace: Pace): Promise<Values>;
}

/** One Terraform root with its own state. */
export interface Stack extends StepBase {
  kind: 'stack';
  stage: string;
  /** The inputs that decide which resources there are, and their names. */
  shapedBy: readonly string[];
  /** The inputs that are Terraform variables. Any other input only sets the order. */
  variables: readonly string[];
  /** The addresses that are taken out before the bootstrap machine is destroyed. */
  leavesWithBootstrap?: string[];
  /** The sweep destroys it even for `--stage`, since Terraform could take more with it than is ours. */
  leftToSweep?: boolean;
  /** Takes out those of them that the state does not know. True if there were any. */
  evictBootstrap?(kinds: Kind[], pace: Pace): Promise<boolean>;
  load(): Promise<Build>;
  /** Makes resources by a faster call than the provider has. The stack then adopts them. */
  prepare?(inputs: Values, pace: Pace): Promise<void>;
  /** How the outputs disagree with what the cluster expects. */
  verify?(outputs: Values, inputs: Values): string[];
}

export type Step = Task | Stack;

export interface Tagging {
  tags: string[];
  /** The installer keeps the tags right after creation. In an export, Terraform does. */
  keptByInstaller: boolean;
}

/** Declares a stack's resources, given Terraform variables for its `variables`, and returns its outputs. */
export type Build<I = Values, O = Values> = (stack: TerraformStack, input: I, tagging: Tagging) => O;

export const isStack = (step: Step): step is Stack => step.kind === 'stack';

/** Typed ways to declare a platform's steps. Each step is bound later to a `Session`: its config and clients. */
export function stepsOver<V extends object, Session>() {
  type Name = keyof V & string;
  type Common = Pick<StepBase, 'name' | 'description' | 'afterBootstrap'>;

  function task<I extends Name = never, O extends Name = never>(
    definition: Common & {
      stage?: string;
      always?: boolean;
      byHand?(known: NoInfer<Partial<Pick<V, I>>>): string[];
      outdated?(outputs: NoInfer<Pick<V, O>>, session: Session): NoInfer<Partial<Record<O, string>>>;
      inputs: I[];
      outputs: O[];
      run(inputs: NoInfer<Pick<V, I>>, session: Session, pace: Pace): Promise<NoInfer<Pick<V, O>>>;
    },
  ) {
    return (session: Session): Task => ({
      ...definition,
      kind: 'task',
      follows: [],
      byHand: (known) => definition.byHand?.(known as Partial<Pick<V, I>>) ?? [],
      outdated: (outputs) => definition.outdated?.(outputs as Pick<V, O>, session) ?? {},
      run: (inputs, pace) => definition.run(inputs as Pick<V, I>, session, pace),
    });
  }

  function stack<S extends Name = never, I extends Name = never, F extends Name = never, O extends Name = never>(
    definition: Common & {
      stage: string;
      leavesWithBootstrap?: string[];
      leftToSweep?: boolean;
      evictBootstrap?(kinds: Kind[], session: Session, pace: Pace): Promise<boolean>;
      shapedBy: S[];
      variables: I[];
      follows?: F[];
      /** Only waited for. */
      after?: Name[];
      outputs: O[];
      resources(): Promise<{ default: NoInfer<Build<Pick<V, S | I | F>, Pick<V, O>>> }>;
      prepare?(inputs: NoInfer<Pick<V, S | I> & Partial<Pick<V, F>>>, session: Session, pace: Pace): Promise<void>;
      verify?(outputs: NoInfer<Pick<V, O>>, inputs: NoInfer<Pick<V, S>>): string[];
    },
  ) {
    const {
      shapedBy,
      variables,
      follows = [],
      after = [],
      resources,
      prepare,
      verify,
      evictBootstrap,
      ...common
    } = definition;
    return (session: Session): Stack => ({
      ...common,
      kind: 'stack',
      shapedBy,
      inputs: [...shapedBy, ...variables, ...after],
      variables: [...variables, ...follows],
      follows,
      load: async () => (await resources()).default as unknown as Build,
      prepare: prepare && ((inputs, pace) => prepare(inputs as Pick<V, S | I | F>, session, pace)),
      evictBootstrap: evictBootstrap && ((kinds, pace) => evictBootstrap(kinds, session, pace)),
      verify: verify && ((outputs, inputs) => verify(outputs as Pick<V, O>, inputs as Pick<V, S>)),
    });
  }

  return { task, stack };
}
