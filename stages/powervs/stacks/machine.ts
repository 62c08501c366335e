import type { TerraformStack } from 'cdktf';
import { PiInstance } from '../../../src/bindings/generated/providers/ibm/pi-instance/index.js';
import { storageType } from '../../../src/ibm/api/power.js';
import type { Machine } from '../../../src/ibm/facts.js';
import type { Values } from '../values.js';

export type Placement = 'workspace_guid' | 'image_id' | 'ssh_key_name' | 'machine_network_id';

/** Declares a machine on the DHCP network, and returns its MAC address, by which its lease is found. */
export function machine(
  stack: TerraformStack,
  id: string,
  { name, memoryGiB, processors, procType, sysType, userData, tags }: Machine & { userData: string; tags: string[] },
  input: Pick<Values, Placement>,
): string {
  return new PiInstance(stack, id, {
    piCloudInstanceId: input.workspace_guid,
    piInstanceName: name,
    piMemory: memoryGiB,
    piProcessors: processors,
    piProcType: procType,
    piSysType: sysType,
    piImageId: input.image_id,
    piStorageType: storageType,
    piKeyPairName: input.ssh_key_name,
    piNetwork: [{ networkId: input.machine_network_id }],
    piUserData: userData,
    piUserTags: tags,
    // OK waits for an agent that RHCOS starts long after it has booted.
    piHealthStatus: 'WARNING',
    // An update can shut the machine down, and an import does not restore its user data.
    lifecycle: { ignoreChanges: 'all' },
  }).piNetwork.get(0).macAddress;
}
