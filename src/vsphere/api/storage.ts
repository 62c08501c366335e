import * as z from 'zod';
import { parseReply } from '../../calls.js';
import { once } from '../../once.js';
import { type Service, type Soap, vim } from './soap.js';
import type { Tasks } from './tasks.js';
import type { Transport } from './transport.js';
import { count, element, type Fault, localizedFault, many, parseXml, ref, text, typed } from './xml.js';

export interface Policy {
  id: string;
  name: string;
}

export interface Volume extends Policy {
  /** The clusters that use it. Each goes by its infrastructure ID. */
  clusterIds: string[];
}

const pbm: Service = { path: '/pbm', namespace: 'pbm', version: '' };
const volumeManager = { type: 'CnsVolumeManager', id: 'cns-volume-manager' };
const pageSize = 500;

const profileId = z.object({ uniqueId: text });
const outcomes = many(element({ fault: localizedFault.optional() }));
const user = element({ clusterId: text.optional() });
const volumePage = z.object({
  volumes: many(
    z.object({
      volumeId: z.object({ id: text }),
      name: text.optional(),
      metadata: element({ containerCluster: user, containerClusterArray: many(user) }),
    }),
  ),
  cursor: element({ offset: count.default(0), totalRecords: count.default(0) }),
});
const versions = z.object({ namespaces: z.object({ namespace: many(z.object({ version: text })) }) });

/** Storage policies and container volumes, which the cluster makes for itself. */
export function storageClient(transport: Transport, soap: Soap, tasks: Tasks) {
  const profileManager = once(async () => {
    const instance = { type: 'PbmServiceInstance', id: 'ServiceInstance' };
    const content = z.object({ profileManager: ref });
    return (await soap.run(({ call }) => call(instance, 'PbmRetrieveServiceContent', {}, content, pbm))).profileManager;
  });
  async function askPbm<T>(method: string, args: Record<string, unknown>, result: z.ZodType<T>): Promise<T> {
    const manager = await profileManager();
    return soap.run(({ call }) => call(manager, method, args, result, pbm));
  }

  /** This service numbers its versions in its own way. */
  const cns = once(async (): Promise<Service> => {
    const path = '/sdk/vsanServiceVersions.xml';
    const reply = await soap.run(() => transport.send(`GET ${path}`, { method: 'GET', path }));
    const [newest] = parseReply(`vCenter: GET ${path}`, versions, parseXml(reply.text)).namespaces.namespace;
    return { path: '/vsanHealth', namespace: 'vsan', version: newest?.version ?? vim.version };
  });

  /** These services report a failure in the result. */
  function throwFirst(what: string, results: { fault?: Fault | undefined }[]): void {
    const fault = results.find((result) => result.fault)?.fault;
    if (fault) throw transport.failure(what, fault.message, fault.type);
  }

  return {
    async policies(): Promise<Policy[]> {
      const query = { resourceType: { resourceType: 'STORAGE' }, profileCategory: 'REQUIREMENT' };
      const profileIds = await askPbm('PbmQueryProfile', query, many(profileId));
      if (profileIds.length === 0) return [];
      const profiles = await askPbm('PbmRetrieveContent', { profileIds }, many(z.object({ profileId, name: text })));
      return profiles.map(({ profileId: { uniqueId }, name }) => ({ id: uniqueId, name }));
    },

    async deletePolicy({ id, name }: Policy): Promise<void> {
      throwFirst(`the deletion of ${name}`, await askPbm('PbmDelete', { profileId: { uniqueId: id } }, outcomes));
    },

    async volumesOf(clusterId: string): Promise<Volume[]> {
      const service = await cns();
      const volumes: Volume[] = [];
      for (let offset = 0; ;) {
        const filter = typed('CnsQueryFilter', { containerClusterIds: clusterId, cursor: { offset, limit: pageSize } });
        const page = await soap.run(({ call }) =>
          call(volumeManager, 'CnsQueryVolume', { filter }, volumePage, service),
        );
        for (const { volumeId, name, metadata } of page.volumes) {
          const users = [metadata.containerCluster, ...metadata.containerClusterArray];
          const clusterIds = [...new Set(users.flatMap((each) => each.clusterId || []))];
          if (clusterIds.includes(clusterId)) volumes.push({ id: volumeId.id, name: name || volumeId.id, clusterIds });
        }
        if (page.cursor.offset <= offset || page.cursor.offset >= page.cursor.totalRecords) return volumes;
        offset = page.cursor.offset;
      }
    },

    async deleteVolume({ id, name }: Volume): Promise<void> {
      const what = `the deletion of ${name}`;
      const args = { volumeIds: { id }, deleteDisk: true };
      const result = await tasks.run(what, [volumeManager, 'CnsDeleteVolume', args], { service: await cns() });
      throwFirst(what, parseReply(`vCenter: ${what}`, element({ volumeResults: outcomes }), result).volumeResults);
    },
  };
}
