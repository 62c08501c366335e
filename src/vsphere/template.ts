import { ExitCode, InstallerError } from '../errors.js';
import type { Entity } from './api/inventory.js';
import { disksIn } from './api/machines.js';
import type { Vcenter } from './vcenter.js';

/** What a clone must repeat, or the provider changes it to its own default. The words are the provider's. */
export interface Template {
  id: string;
  uuid: string;
  guestId: string;
  firmware: string;
  secureBoot: boolean;
  scsiType: string;
  adapterType: string;
  disk: { sizeGiB: number; thin: boolean; eagerlyScrub: boolean };
}

const scsiTypes: Record<string, string> = {
  ParaVirtualSCSIController: 'pvscsi',
  VirtualLsiLogicController: 'lsilogic',
  VirtualLsiLogicSASController: 'lsilogic-sas',
};
const adapterTypes: Record<string, string> = {
  VirtualVmxnet3: 'vmxnet3',
  VirtualE1000: 'e1000',
  VirtualE1000e: 'e1000e',
};

export async function describeTemplate(vcenter: Vcenter, template: Entity): Promise<Template> {
  const refuse = (problem: string) =>
    new InstallerError(ExitCode.config, `The template ${template.name} ${problem}`, {
      next: "Import the release's OVA as it is, and name that as the template.",
    });
  const hardware = await vcenter.machines.hardware(template);
  if (!hardware) throw refuse('is still being made, or vCenter cannot reach its files');
  const { uuid, guestId, firmware, secureBoot, devices } = hardware;
  const disks = disksIn(devices);
  const [disk] = disks;
  if (!disk || disks.length > 1) throw refuse(`has ${disks.length} disks, and must have one`);
  const scsiType = scsiTypes[devices.find(({ key }) => key === disk.controllerKey)?.type ?? ''];
  if (!scsiType) throw refuse('has its disk on neither a paravirtual nor an LSI Logic SCSI controller');
  const adapterType = devices.map(({ type }) => adapterTypes[type]).find(Boolean) ?? 'vmxnet3';
  const { thinProvisioned: thin, eagerlyScrub } = disk.backing;
  return {
    ...{ id: template.id, uuid, guestId, firmware, secureBoot, scsiType, adapterType },
    disk: { sizeGiB: Math.ceil(disk.capacityInKB / 2 ** 20), thin, eagerlyScrub },
  };
}
