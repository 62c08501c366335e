import { ExitCode, messageOf } from '../../../src/errors.js';
import { isStillOpening } from '../../../src/ibm/new-workspace.js';
import { minutes, NotYet, seconds, waitUntil } from '../../../src/wait.js';
import { task } from '../declare.js';

/** The key and the token pass through pipes, so that no process has them among its arguments. */
const byHand = `crn=$(jq -r .workspace_crn.value workspace.json)
guid=$(jq -r .workspace_guid.value workspace.json)
region=$(echo "$crn" | cut -d: -f6 | sed -E 's/-?[0-9]+$//')
token=$(printf 'grant_type=urn:ibm:params:oauth:grant-type:apikey&apikey=%s' "$IC_API_KEY" |
  curl -fsS -d @- "\${IBMCLOUD_IAM_API_ENDPOINT:-https://iam.cloud.ibm.com}/identity/token" | jq -er .access_token)
until printf 'Authorization: Bearer %s' "$token" |
  curl -fsS -H @- -H "CRN: $crn" "\${IBMCLOUD_PI_API_ENDPOINT:-https://$region.power-iaas.cloud.ibm.com}/v1/workspaces/$guid" |
  jq .details.powerEdgeRouter.state | grep '"active"'; do sleep 5; done`.split('\n');

/** A workspace is active minutes before its router, and a network made in between fails. */
export const router = task({
  name: 'router',
  stage: 'network',
  description: "Wait until the workspace's Power Edge Router is active",
  byHand: () => byHand,
  inputs: ['cluster', 'workspace_guid'],
  outputs: ['router_active'],
  async run({ cluster, workspace_guid: guid }, { ibm }, pace) {
    const cloud = await ibm();
    const power = cloud.power({ guid, zone: cluster.zone });
    await waitUntil(
      pace,
      { everyMs: seconds(5), limitMs: minutes(30), exitCode: ExitCode.infrastructure },
      async () => {
        try {
          const state = await power.routerState();
          return state === 'active' || new NotYet(`the Power Edge Router, which is ${state ?? 'not there'}`);
        } catch (error) {
          if (!(await isStillOpening(cloud, guid, error))) throw error;
          return new NotYet(`the new workspace to answer (${messageOf(error)})`);
        }
      },
    );
    return { router_active: true };
  },
});
