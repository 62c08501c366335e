import * as fc from 'fast-check';
import { between, oneIn, some } from './faults.ts';
import { powervs } from './powervs.ts';
import { vsphere } from './vsphere.ts';

export const platforms = { powervs, vsphere };

const kill = fc.record({
  /** In thousandths of the events of an undisturbed run. */
  at: between(0, 999),
  /** Events come in bursts, and this reaches between them. */
  afterMs: between(0, 80),
  how: fc.constantFrom(
    'SIGINT',
    'SIGTERM',
    'installer',
    'installer and Terraform',
    'installer and Terraform',
    'everything',
  ),
  damage: oneIn(
    3,
    fc.record({ how: fc.constantFrom('lose', 'truncate', 'lose with its record'), pick: between(0, 999) }),
  ),
});

/** All that a seed decides. */
export async function scenarioOf({ creating, deleting }, seed) {
  const scenario = fc.record({
    create: fc.record({ faults: creating, kills: some(kill, 1, 2) }),
    'destroy bootstrap': fc.record({ faults: deleting, kills: some(kill, 1, 1) }),
    'destroy cluster': fc.record({ faults: deleting, kills: some(kill, 1, 1) }),
  });
  const [phases] = await fc.sample(fc.noBias(scenario), { seed, numRuns: 1 });
  return { engine: seed % 2 ? 'terraform' : 'tofu', phases };
}
