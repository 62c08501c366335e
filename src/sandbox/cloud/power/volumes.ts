import * as z from 'zod';
import type { Account } from '../../account/account.js';
import type { Machine, Volume } from '../../account/model.js';
import type { Tables } from '../../account/operations.js';
import { type App, body, type Call, emptyList, refuse } from '../http.js';
import { tagList } from '../platform/tagging.js';
import { storageTier } from './images.js';
import { hrefOf, inWorkspace, newResource, resourceOf, workspaceOf } from './workspaces.js';

export const volumesOf = ({ volumes }: Tables, machine: Machine): Volume[] =>
  volumes.all().filter((volume) => volume.machineIds.includes(machine.id));

export function volumeRoutes(app: App, { tables }: Account): void {
  const { volumes, machines } = tables;
  const path = `${inWorkspace}/volumes`;
  const holders = (volume: Volume) => volume.machineIds.filter((id) => machines.get(id));
  const volumeOf = (c: Call) => resourceOf(c, volumes, 'volume');
  const machineOf = (c: Call) => resourceOf(c, machines, 'pvm-instance', c.req.param('machine'));
  const view = (volume: Volume) => ({
    volumeID: volume.id,
    name: volume.name,
    crn: volume.crn,
    href: hrefOf('volumes', volume),
    size: volume.size,
    diskType: volume.diskType,
    shareable: volume.shareable,
    bootable: volume.boot,
    state: holders(volume).length > 0 ? 'in-use' : 'available',
    pvmInstanceIDs: holders(volume),
    wwn: volume.id.replaceAll('-', '').toUpperCase(),
    creationDate: volume.createdAt,
    lastUpdateDate: volume.createdAt,
    userTags: volume.tags,
  });

  app.post(path, async (c) => {
    const { name, size, diskType, shareable, userTags } = await body(c, {
      name: z.string().min(1),
      size: z.number().min(1),
      diskType: storageTier.default('tier3'),
      shareable: z.boolean().default(false),
      userTags: tagList,
      antiAffinityPVMInstances: emptyList,
      antiAffinityVolumes: emptyList,
    });
    const base = newResource(workspaceOf(c), volumes, { type: 'volume', name, tags: userTags });
    return c.json(view(volumes.put({ ...base, size, diskType, shareable, boot: false, machineIds: [] })), 202);
  });
  app.get(path, (c) => c.json({ volumes: volumes.where({ workspaceId: workspaceOf(c).id }).map(view) }));
  app.get(`${path}/:id`, (c) => c.json(view(volumeOf(c))));
  app.delete(`${path}/:id`, (c) => {
    const volume = volumeOf(c);
    if (holders(volume).length > 0) refuse(400, 'bad_request', `volume ${volume.name} is attached to a pvm-instance`);
    volumes.delete(volume.id);
    return c.json({});
  });

  const attached = `${inWorkspace}/pvm-instances/:machine/volumes`;
  app.get(attached, (c) =>
    c.json({
      volumes: volumesOf(tables, machineOf(c)).map((volume) => ({ ...view(volume), bootVolume: volume.boot })),
    }),
  );
  app.post(`${attached}/:id`, (c) => {
    const [machine, volume] = [machineOf(c), volumeOf(c)];
    if (machine.status !== 'ACTIVE') refuse(400, 'bad_request', `pvm-instance ${machine.name} is not active`);
    if (holders(volume).some((id) => !volume.shareable || id === machine.id))
      refuse(409, 'conflict', `volume ${volume.name} is already attached`);
    volumes.update(volume.id, { machineIds: [...holders(volume), machine.id] });
    return c.json({});
  });
  app.delete(`${attached}/:id`, (c) => {
    const [machine, volume] = [machineOf(c), volumeOf(c)];
    if (volume.boot || !holders(volume).includes(machine.id))
      refuse(400, 'bad_request', `${volume.name} is not a data volume of ${machine.name}`);
    volumes.update(volume.id, { machineIds: holders(volume).filter((id) => id !== machine.id) });
    return c.json({}, 202);
  });
}
