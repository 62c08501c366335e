import { inject } from 'vitest';

/** The `terraform` or `tofu` that the product would run. */
export const enginePath = () => inject('enginePath');
