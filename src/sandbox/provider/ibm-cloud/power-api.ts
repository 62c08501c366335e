import { powerZones } from '../../account/regions.js';
import { textAt } from '../values.js';
import { Api, type Resource } from './api.js';

/** The workspace's GUID: in the ID once there is one. */
export const workspaceOf = (resource: Resource): string =>
  resource.id.split('/')[0] || resource.text('pi_cloud_instance_id');

/** The path of one of the workspace's collections. */
export const inWorkspace = (resource: Resource, collection: string): string =>
  `/pcloud/v1/cloud-instances/${workspaceOf(resource)}/${collection}`;

export const bareId = (resource: Resource): string => resource.idParts('workspace/id')[1] ?? '';

export function power(resource: Resource): Api {
  const { session } = resource;
  const [region, zone] = [textAt(session.settings, 'region'), textAt(session.settings, 'zone')];
  if (!zone) throw new Error("option Zone is required: Power resources need the provider's zone");
  const expected = powerZones.get(zone)?.region;
  if (!expected) throw new Error(`The provider's zone "${zone}" is not a Power zone`);
  // The real provider would call another region's host, which an endpoint override hides.
  if (region !== expected) {
    throw new Error(`The provider's region is "${region}", but the Power zone ${zone} is in "${expected}"`);
  }
  return new Api(async (method, path, body, accepts = [200]) => {
    const crn = `crn:v1:staging:public:power-iaas:${zone}:a/${await session.account()}:${workspaceOf(resource)}::`;
    return (await session.call({ service: 'PI_API', method, path, body, accepts, headers: { crn } })).json;
  });
}

/** Any error counts as gone, so a passing 500 ends the wait too early. */
export function isUnreadable(resource: Resource, path: string): Promise<boolean> {
  return power(resource)
    .get(path)
    .then(
      () => false,
      () => !resource.session.stopped.aborted,
    );
}
