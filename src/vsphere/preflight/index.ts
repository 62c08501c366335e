import { oncePer } from '../../once.js';
import type { Problem } from '../../preflight.js';
import { locate } from '../placement.js';
import type { Check, Plans } from './check.js';
import { checkAddresses, checkNames } from './clashes.js';
import { checkInventory, checkSpace, checkTemplates, checkZones } from './inventory.js';
import { checkPrivileges } from './privileges.js';

export type { Plans } from './check.js';

/** The checks of one run share one look-up. */
const lookUp = oncePer(({ vcenter, domains }: Plans) => locate(vcenter, domains));
const located =
  (check: Check) =>
  async (plans: Plans): Promise<Problem[]> =>
    check(plans, await lookUp(plans));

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
