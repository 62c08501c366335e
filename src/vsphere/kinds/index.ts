import type { Kind } from '../../engine/kinds.js';
import type { Vcenter } from '../vcenter.js';
import { containerRows } from './containers.js';
import { Holdings } from './holdings.js';
import { machineRow } from './machines.js';
import type { Scope } from './reader.js';
import { storageRows } from './storage.js';
import { tagRows } from './tags.js';

export { vsphereTagger } from './tagger.js';

/** The kinds of resource that one cluster has in vCenter. `onStopped` hears of a stack's machine that is not running. */
export function vsphereKinds(vcenter: Vcenter, scope: Scope, onStopped?: (name: string) => void): Kind[] {
  const holdings = new Holdings(vcenter, scope);
  return [machineRow(holdings, onStopped), ...storageRows(holdings), ...containerRows(holdings), ...tagRows(holdings)];
}
