import { PiKey } from '../../../src/bindings/generated/providers/ibm/pi-key/index.js';
import { ResourceInstance } from '../../../src/bindings/generated/providers/ibm/resource-instance/index.js';
import type { Resources } from '../declare.js';
import { workspaceNameOf } from '../expectations.js';
import { powerProvider, tagged } from './common.js';

const workspace: Resources<
  'cluster' | 'borrowed' | 'resource_group_id' | 'workspace_public_key',
  'workspace_guid' | 'workspace_crn' | 'workspace_name' | 'ssh_key_name'
> = (stack, { cluster, borrowed, ...input }, tagging) => {
  powerProvider(stack, cluster);

  // Not ibm_pi_workspace, which ignores endpoint overrides and never notices that the workspace is gone.
  const { guid, crn } =
    borrowed.workspace ??
    new ResourceInstance(stack, 'workspace', {
      name: workspaceNameOf(cluster),
      service: 'power-iaas',
      plan: 'power-virtual-server-group',
      location: cluster.zone,
      resourceGroupId: input.resource_group_id,
      timeouts: { create: '30m', delete: '30m' },
      ...tagged(tagging),
    });

  const key = new PiKey(stack, 'nodes', {
    piCloudInstanceId: guid,
    piKeyName: cluster.sshKeyName,
    piSshKey: input.workspace_public_key,
  });

  return {
    workspace_guid: guid,
    workspace_crn: crn,
    workspace_name: workspaceNameOf(cluster),
    ssh_key_name: key.piKeyName,
  };
};
export default workspace;
