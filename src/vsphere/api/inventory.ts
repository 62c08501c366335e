import * as z from 'zod';
import { unlessGone } from './errors.js';
import { listAll, read, readAll } from './properties.js';
import type { Soap } from './soap.js';
import type { Tasks } from './tasks.js';
import { count, flag, many, type Ref, ref, refs, text, toXml } from './xml.js';

/** An object in the inventory. Its name is as vCenter keeps it, with `%2f`, `%5c` and `%25` for `/`, `\` and `%`. */
export interface Entity extends Ref {
  name: string;
  parent?: Ref | undefined;
}

export const entityShape = { name: text, parent: ref.optional() };

const placeTypes = ['Folder', 'Datacenter', 'ComputeResource', 'ResourcePool', 'Datastore', 'Network'];

const grants = many(z.object({ privAvailability: many(z.object({ privId: text, isGranted: flag })) }));

export function inventoryClient(soap: Soap, tasks: Tasks) {
  return {
    rootFolder: () => soap.run(async ({ content }) => content.rootFolder),
    /** All but hosts, machines and the root folder. */
    places: (): Promise<Entity[]> => listAll(soap, placeTypes, entityShape),
    machines: (): Promise<Entity[]> => listAll(soap, ['VirtualMachine'], entityShape),
    entity: (object: Ref): Promise<Entity | undefined> => read(soap, object, entityShape),

    child: (parent: Ref, name: string) =>
      soap.run(({ call, content }) =>
        call(content.searchIndex, 'FindChild', { entity: toXml(parent), name }, ref.optional()),
      ),

    /** What a folder or a pool holds. Nothing if it is gone. */
    async contents(container: Ref): Promise<Ref[] | undefined> {
      if (container.type === 'Folder') return (await read(soap, container, { childEntity: refs }))?.childEntity;
      const pool = await read(soap, container, { vm: refs, resourcePool: refs });
      return pool && [...pool.vm, ...pool.resourcePool];
    },

    /** What the hosts of a compute cluster are connected to. */
    async reach(computeCluster: Ref): Promise<Ref[]> {
      const cluster = await read(soap, computeCluster, { datastore: refs, network: refs });
      return cluster ? [...cluster.datastore, ...cluster.network] : [];
    },

    /** A cluster has no pool but its own unless DRS is on. A standalone host needs no DRS for them. */
    async takesPools(computeCluster: Ref): Promise<boolean> {
      if (computeCluster.type !== 'ClusterComputeResource') return true;
      const drs = 'configuration.drsConfig.enabled';
      return (await read(soap, computeCluster, { [drs]: flag.default(false) }))?.[drs] ?? false;
    },

    datastores: (datastores: Ref[]) =>
      readAll(soap, datastores, { name: text, 'summary.freeSpace': count, 'summary.accessible': flag }),

    /** Those of the privileges that we lack on an object. */
    async missingPrivileges(object: Ref, privileges: string[]): Promise<string[]> {
      const answers = await soap.run(({ call, content, session }) => {
        const question = { entity: toXml(object), sessionId: session.key, privId: privileges };
        return call(content.authorizationManager, 'HasPrivilegeOnEntities', question, grants);
      });
      return answers.flatMap(({ privAvailability }) =>
        privAvailability.filter(({ isGranted }) => !isGranted).map(({ privId }) => privId),
      );
    },

    /** A folder takes its contents with it, and a machine its disks. */
    async destroy(entity: Entity): Promise<void> {
      await unlessGone(tasks.run(`the deletion of ${entity.name}`, [entity, 'Destroy_Task', {}]));
    },
  };
}
