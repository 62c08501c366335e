import type { TerraformStack } from 'cdktf';
import { VsphereProvider } from '../../../src/bindings/generated/providers/vsphere/provider/index.js';
import type { Cluster } from '../values.js';

/** The user and the password come from the environment. */
export function vsphereProvider(stack: TerraformStack, { server, insecure }: Cluster): VsphereProvider {
  return new VsphereProvider(stack, 'vsphere', { vsphereServer: server, allowUnverifiedSsl: insecure });
}

/** Keeps Terraform from evaluating a user's text. */
export const literal = (text: string): string => text.replace(/([$%])\{/g, '$1$1{');
