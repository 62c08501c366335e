import type { Tables } from '../../account/operations.js';
import type { Reference, VirtualMachine } from '../model.js';
import { unimplemented } from '../soap/faults.js';
import { type Context, find, findEntity, type Method, type Methods } from '../soap/method.js';
import { childrenOf, enclosing, findByPath, referenceTo } from '../tree.js';

interface Search {
  datacenter?: Reference;
  vmSearch: boolean;
}
type ByUuid = Search & { uuid: string; instanceUuid?: boolean };

function machines(tables: Tables, search: Search, wanted: (vm: VirtualMachine) => boolean): Reference[] {
  if (!search.vmSearch) unimplemented('searching for hosts');
  const within = search.datacenter && findEntity(tables, search.datacenter, 'Datacenter');
  return tables.vms
    .where({ cloning: false })
    .filter((vm) => wanted(vm) && (!within || enclosing(tables, vm.id, 'Datacenter') === within))
    .map(referenceTo);
}

const byUuid = ({ tables }: Context, search: ByUuid): Reference[] =>
  machines(tables, search, (vm) => (search.instanceUuid ? vm.instanceUuid : vm.uuid) === search.uuid.toLowerCase());

const searching = (run: Method['run']): Method => ({ on: 'SearchIndex', reads: true, run });

export const searchMethods: Methods = {
  FindByUuid: searching((context, search: ByUuid) => byUuid(context, search)[0]),
  FindAllByUuid: searching(byUuid),
  FindAllByIp: searching(({ tables }, search: Search & { ip: string }) =>
    machines(tables, search, ({ guest }) => guest?.ipAddress === search.ip),
  ),
  FindChild: searching(({ tables }, { entity, name }: { entity: Reference; name: string }) => {
    const child = childrenOf(tables, find(tables, entity).id).find((other) => other.name === name);
    return child && referenceTo(child);
  }),
  FindByInventoryPath: searching(({ tables }, { inventoryPath }: { inventoryPath: string }) => {
    const object = findByPath(tables, inventoryPath);
    return object && referenceTo(object);
  }),
};
