import type { Account } from '../../account/account.js';
import { childCrn, named } from '../../account/identity.js';
import { isLive } from '../../account/inventory.js';
import type { Instance, Named, Tagged } from '../../account/model.js';
import { type PowerZone, powerZones } from '../../account/regions.js';
import type { Table } from '../../account/store.js';
import { type App, type Call, found, refuse } from '../http.js';
import { authorize, instanceTarget, may, onlyReads } from '../iam/access.js';
import { isUsable } from '../platform/instances.js';

export const inWorkspace = '/pcloud/v1/cloud-instances/:workspace';

export const zoneOf = (name: string): PowerZone => found(powerZones.get(name), `datacenter ${name}`);

function liveWorkspace(c: Call, id: string): Instance {
  const instance = c.var.account.tables.instances.get(id);
  const workspace = found(
    instance?.service === 'power-iaas' && isLive(instance) ? instance : undefined,
    `workspace ${id}`,
  );
  authorize(c, onlyReads(c) ? 'read' : 'manage', instanceTarget(workspace));
  return workspace;
}

/** The workspace that the CRN header names, which must agree with the path. */
export function workspaceOf(c: Call): Instance {
  const header = c.req.header('crn') ?? refuse(400, 'bad_request', 'the CRN header is missing');
  const workspace = liveWorkspace(c, c.req.param('workspace') ?? header.split(':')[7] ?? '');
  if (header.replace(/^crn:v1:staging:/, 'crn:v1:bluemix:') !== workspace.crn) {
    refuse(403, 'forbidden', `the CRN header ${header} is not that of the workspace, ${workspace.crn}`);
  }
  if (!onlyReads(c) && !isUsable(workspace)) refuse(400, 'bad_request', `workspace ${workspace.name} is not active`);
  return workspace;
}

/** A resource of the request's workspace, by ID or name. */
export function resourceOf<T extends Named & { workspaceId: string }>(
  c: Call,
  table: Table<T>,
  what: string,
  key = c.req.param('id'),
): T {
  const { id: workspaceId } = workspaceOf(c);
  const row = table
    .all()
    .find((entry) => entry.workspaceId === workspaceId && (entry.id === key || entry.name === key));
  return found(row, `${what} ${key}`);
}

/** The common fields of a new resource, whose name must be free. */
export function newResource<T extends Tagged & { workspaceId: string }>(
  workspace: Instance,
  table: Table<T>,
  { type, name, tags }: { type: string; name: string; tags: string[] },
) {
  if (table.all().some((row) => row.workspaceId === workspace.id && row.name === name)) {
    refuse(409, 'conflict', `${type} ${name} already exists`);
  }
  const base = named(name);
  return { ...base, tags, workspaceId: workspace.id, crn: childCrn(workspace.crn, type, base.id) };
}

export const hrefOf = (collection: string, row: { id: string; workspaceId: string }): string =>
  `/pcloud/v1/cloud-instances/${row.workspaceId}/${collection}/${row.id}`;

const capabilities = { 'cloud-connections': false, 'power-edge-router': true, 'transit-gateway-connection': true };

const locationOf = (zone: string) => ({
  region: zone,
  type: 'data-center',
  url: `https://${zoneOf(zone).region}.power-iaas.cloud.ibm.com`,
});

const datacenterView = (zone: string) => ({
  capabilities,
  capabilitiesDetails: { supportedSystems: { general: zoneOf(zone).sysTypes, dedicated: [] } },
  location: { ...locationOf(zone), regionDisplayName: zone },
  status: 'active',
  type: 'off-premises',
});

const workspaceView = (workspace: Instance) => ({
  id: workspace.id,
  name: workspace.name,
  status: workspace.state,
  type: 'off-premises',
  capabilities,
  location: locationOf(workspace.location),
  details: {
    creationDate: workspace.createdAt,
    crn: workspace.crn,
    powerEdgeRouter: { state: workspace.router, type: 'automated' },
  },
});

export function datacenterRoutes(app: App): void {
  app.get('/v1/datacenters', (c) => c.json({ datacenters: [...powerZones.keys()].map(datacenterView) }));
  app.get('/v1/datacenters/:zone', (c) => c.json(datacenterView(c.req.param('zone'))));
}

/** The free room on the largest host of each system type. */
export const hostRoom = { cores: 15, memory: 940 };

export function workspaceRoutes(app: App, { tables }: Account): void {
  app.get('/v1/workspaces', (c) => {
    const workspaces = tables.instances.where({ service: 'power-iaas' }).filter(isLive);
    return c.json({ workspaces: workspaces.filter((row) => may(c, 'read', instanceTarget(row))).map(workspaceView) });
  });
  app.get('/v1/workspaces/:id', (c) => c.json(workspaceView(liveWorkspace(c, c.req.param('id')))));
  app.get(`${inWorkspace}/system-pools`, (c) => {
    const room = {
      capacity: hostRoom,
      maxAvailable: hostRoom,
      maxCoresAvailable: hostRoom,
      maxMemoryAvailable: hostRoom,
    };
    const systems = Array.from({ length: 8 }, (_, index) => ({ id: index + 1, ...hostRoom }));
    const { sysTypes } = zoneOf(workspaceOf(c).location);
    return c.json(Object.fromEntries(sysTypes.map((type) => [type, { type, ...room, systems }])));
  });
}
