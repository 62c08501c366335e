import { Look } from '../../engine/look.js';
import { refusal, warning } from '../../preflight.js';
import { Holdings } from '../kinds/holdings.js';
import { holdersOf } from '../machines.js';
import { ownNames, stageOfMachine } from '../names.js';
import { type Check, forEach } from './check.js';

/** A machine that has one of our names in our folder, although we have built nothing, would be taken for ours. */
export const checkNames: Check = async ({ vcenter, infraId, machines }, { tree, domains }) => {
  if (!infraId) return [];
  const folderIds = domains.map(
    ({ placement: { borrowedFolder, datacenterId } }) =>
      borrowedFolder?.id ?? tree.machineFolder(tree.get(datacenterId), ownNames(infraId).folder)?.id,
  );
  const taken = tree.entities.filter(
    ({ name, parent }) =>
      parent && folderIds.includes(parent.id) && machines.length > 0 && stageOfMachine(infraId, name),
  );
  if (taken.length === 0) return [];
  const holdings = new Holdings(vcenter, { infraId, placement: domains.map(({ placement }) => placement) });
  return (await holdings.machines(new Look()))
    .filter(({ id, verdict, external }) => verdict !== 'ours' && !external && taken.some((each) => each.id === id))
    .map((machine) => refusal(tree.pathOf(machine), `we need this name, and ${machine.reason}`));
};

/** vCenter knows only the addresses that running guests report. Isolated networks may well repeat them. */
export const checkAddresses: Check = ({ vcenter, infraId, addresses }, { tree, domains }) => {
  const networks = domains.map(({ placement }) => tree.get(placement.networkId)?.name ?? '');
  return forEach(addresses, async (address) =>
    (await holdersOf(vcenter, address, networks))
      .filter(({ name }) => !(infraId && stageOfMachine(infraId, name)))
      .map(({ name, isOnNetwork }) =>
        isOnNetwork
          ? refusal('vsphere.addresses', `the machine ${name} already has ${address}`)
          : warning('vsphere.addresses', `the machine ${name} has ${address} too, on another network`),
      ),
  );
};
