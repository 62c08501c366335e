import type { Problem, Work } from '../../preflight.js';
import type { Domain, Located } from '../placement.js';
import type { Vcenter } from '../vcenter.js';

/** What the checks of vCenter are told. */
export interface Plans {
  vcenter: Vcenter;
  work: Work;
  domains: Domain[];
  /** Unknown until there are manifests. */
  infraId?: string | undefined;
  /** Those that the planned stacks will clone. `domain` is the name of a failure domain. */
  machines: { name: string; domain: string; diskGiB: number }[];
  /** Whether disks take their whole size at once. Unset means as the template's does. */
  thick?: boolean | undefined;
  /** Those that our machines will have, as far as they are known. */
  addresses: string[];
}

export type Check = (plans: Plans, located: Located) => Promise<Problem[]>;

export const settingOf = ({ name }: Domain): string => `Failure domain ${name}`;

export async function forEach<T>(items: readonly T[], check: (item: T) => Promise<Problem[]>): Promise<Problem[]> {
  return (await Promise.all(items.map(check))).flat();
}
