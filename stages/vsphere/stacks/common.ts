import { Fn, type TerraformStack } from 'cdktf';
import { VsphereProvider } from '../../../src/bindings/generated/providers/vsphere/provider/index.js';
import type { Cluster } from '../values.js';

/** The user and the password come from the environment. */
export function vsphereProvider(stack: TerraformStack, { server, insecure }: Cluster): VsphereProvider {
  // By default the provider deletes a clone whose disk takes over five minutes to grow, as a zeroed one does.
  return new VsphereProvider(stack, 'vsphere', { vsphereServer: server, allowUnverifiedSsl: insecure, apiTimeout: 60 });
}

/** A user's text, kept from being read as a template by Terraform or as a token by CDKTF. */
export const literal = (text: string): string =>
  /["\\{]/.test(text) ? Fn.base64decode(Buffer.from(text).toString('base64')) : text;
