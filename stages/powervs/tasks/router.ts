import { ExitCode } from '../../../src/errors.js';
import { minutes, NotYet, seconds, waitUntil } from '../../../src/wait.js';
import { task } from '../declare.js';

/** A workspace is active minutes before its router, and a network made in between fails. */
export const router = task({
  name: 'router',
  stage: 'network',
  description:
    "Wait until the workspace's Power Edge Router is active: `details.powerEdgeRouter.state` in `GET /v1/workspaces/{guid}` of the Power VS API",
  inputs: ['cluster', 'workspace_guid'],
  outputs: ['router_active'],
  async run({ cluster, workspace_guid: guid }, { ibm }, pace) {
    const power = (await ibm()).power({ guid, zone: cluster.zone });
    await waitUntil(
      pace,
      { everyMs: seconds(5), limitMs: minutes(30), exitCode: ExitCode.infrastructure },
      async () => {
        const state = await power.routerState();
        return state === 'active' || new NotYet(`the Power Edge Router, which is ${state ?? 'not there'}`);
      },
    );
    return { router_active: true };
  },
});
