import * as z from 'zod';
import { text } from './fields.js';

/** The names are left for openshift-install to check, since each release adds some. */
export const capabilitiesSchema = z.object({
  baselineCapabilitySet: text.optional(),
  additionalEnabledCapabilities: z.array(text).optional(),
});

/** For each capability that concerns us, the baseline sets that leave it out. */
const absentFrom = {
  MachineAPI: ['None'],
  Storage: ['None', 'v4.11'],
  ImageRegistry: ['None', 'v4.11', 'v4.12', 'v4.13'],
};
export type Capability = keyof typeof absentFrom;

interface Choice {
  baselineCapabilitySet?: string | null;
  additionalEnabledCapabilities?: (string | undefined)[] | null;
}

export const isEnabled = (capability: Capability, choice: Choice | null | undefined): boolean =>
  !absentFrom[capability].includes(choice?.baselineCapabilitySet ?? 'vCurrent') ||
  Boolean(choice?.additionalEnabledCapabilities?.includes(capability));
