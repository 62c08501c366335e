import { App, TerraformOutput, TerraformResource, TerraformStack, TerraformVariable, Token } from 'cdktf';
import type * as z from 'zod';
import type { Configuration } from '../../terraform/formats.js';
import type { Platform } from '../installation.js';
import type { Stack, Tagging, Values } from '../steps.js';
import { isSecret, typeOf } from '../values.js';

/** The Terraform types of the values that stacks take, and how a stack refers to a variable of each. */
const variableKinds: Partial<Record<z.ZodType['type'], { type: string; token(variable: TerraformVariable): unknown }>> =
  {
    string: { type: 'string', token: (variable) => variable.stringValue },
    array: { type: 'list(string)', token: (variable) => variable.listValue },
    record: { type: 'map(string)', token: (variable) => variable.value },
  };

/** The stack's variables need no value yet. */
export async function throughCdktf(
  platform: Platform,
  stack: Stack,
  inputs: Values,
  tagging: Tagging,
  /** Replaces the provider's limit on the wait for each new resource. */
  timeoutMs?: number,
): Promise<Configuration> {
  const build = await stack.load();
  // Nothing is written to `outdir`, but CDKTF would create it.
  const root = new TerraformStack(new App({ outdir: import.meta.dirname, skipValidation: true }), stack.name);
  const about = (name: string) => ({
    description: typeOf(platform, name).meta()?.description,
    sensitive: isSecret(platform, name) || undefined,
  });

  const tokens = stack.variables.map((name) => {
    const kind = variableKinds[typeOf(platform, name).type];
    if (!kind) throw new Error(`The value ${name} cannot be a Terraform variable`);
    const optional = stack.follows.includes(name) ? { default: {} } : {};
    return [name, kind.token(new TerraformVariable(root, name, { type: kind.type, ...about(name), ...optional }))];
  });
  const outputs = build(root, { ...inputs, ...Object.fromEntries(tokens) }, tagging);
  for (const resource of root.node.findAll().filter(TerraformResource.isTerraformResource)) {
    if (timeoutMs && 'putTimeouts' in resource) resource.addOverride('timeouts.create', `${timeoutMs / 1000}s`);
  }
  // Given a plain list or map, CDKTF calls a function that Node warns the user about.
  for (const name of stack.outputs)
    new TerraformOutput(root, name, { value: Token.asAny(outputs[name]), ...about(name) });

  const { terraform, provider, variable, resource, output }: Configuration = withoutComments(root.toTerraform());
  return { terraform: { required_providers: terraform.required_providers }, provider, variable, resource, output };
}

const withoutComments = (document: unknown): Configuration =>
  JSON.parse(JSON.stringify(document, (key, value) => (key === '//' ? undefined : value)));
