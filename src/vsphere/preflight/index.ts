import type { Problem } from '../../preflight.js';
import { type Located, locate } from '../placement.js';
import type { Check, Plans } from './check.js';
import { checkAddresses, checkNames } from './clashes.js';
import { checkInventory, checkSpace, checkTemplates, checkZones } from './inventory.js';
import { checkPrivileges } from './privileges.js';

export type { Plans } from './check.js';

const lookUps = new WeakMap<Plans, Promise<Located>>();

/** The checks of one run share one look-up. */
const located =
  (check: Check) =>
  async (plans: Plans): Promise<Problem[]> => {
    const lookUp = lookUps.get(plans) ?? locate(plans.vcenter, plans.domains);
    lookUps.set(plans, lookUp);
    return check(plans, await lookUp);
  };

/** For `runChecks`. They change nothing. */
export const vcenterChecks = {
  inventory: located(checkInventory),
  template: located(checkTemplates),
  privileges: located(checkPrivileges),
  zones: located(checkZones),
  space: located(checkSpace),
  names: located(checkNames),
  'guest-addresses': located(checkAddresses),
};
