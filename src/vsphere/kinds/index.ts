import type { Kind } from '../../engine/kinds.js';
import type { Vcenter } from '../vcenter.js';
import { containerRows } from './containers.js';
import { Holdings, type Scope } from './holdings.js';
import { machineRow } from './machines.js';
import { storageRows } from './storage.js';
import { tagRows } from './tags.js';

export type { Scope } from './holdings.js';
export { vsphereTagger } from './tagger.js';

/** The kinds of resource that a cluster has in vCenter, bound to one cluster. */
export function vsphereKinds(vcenter: Vcenter, scope: Scope): Kind[] {
  const holdings = new Holdings(vcenter, scope);
  return [machineRow(holdings), ...storageRows(holdings), ...containerRows(holdings), ...tagRows(holdings)];
}
