import * as z from 'zod';
import { oneOf, passedOn, text, unsupportedOn, wholeNumber } from './fields.js';

export const defaultReplicas = 3;

/** `sizes` is a pool's own `platform` section. */
export function poolSchemas<Sizes extends z.ZodObject>(platform: string, architecture: string, sizes: Sizes) {
  const fields = {
    architecture: oneOf([architecture]).optional(),
    hyperthreading: oneOf(['Enabled', 'Disabled']).optional(),
    platform: sizes.optional(),
    fencing: unsupportedOn(platform),
    diskSetup: passedOn,
    management: passedOn,
  };
  return {
    controlPlane: z.object({ name: text.optional(), replicas: wholeNumber(1).optional(), ...fields }),
    compute: z.array(z.object({ name: oneOf(['worker']), replicas: wholeNumber(0).optional(), ...fields })),
  };
}
