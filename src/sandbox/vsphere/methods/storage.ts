import { remove, type Tables } from '../../account/operations.js';
import type { CnsVolume, Fault, StoragePolicy } from '../model.js';
import { invalidArgument, localized, onlyFields, raise } from '../soap/faults.js';
import { demand, type Methods, type Target } from '../soap/method.js';
import { isDisk } from './devices.js';
import { datastoreUrl } from './properties.js';
import { instanceUuid, theOne } from './sessions.js';
import { requireIdle, startTask } from './tasks.js';

interface ProfileId {
  uniqueId: string;
}
interface VolumeFilter {
  volumeIds?: { id: string }[];
  containerClusterIds?: string[];
  cursor?: { offset: number; limit: number };
}

const [epoch, largestPage] = ['1970-01-01T00:00:00Z', 100];

const showPolicy = ({ id, name, description }: StoragePolicy) => ({
  ...{ _type: 'PbmCapabilityProfile', profileId: { uniqueId: id }, name, description, profileCategory: 'REQUIREMENT' },
  ...{ creationTime: epoch, createdBy: 'Temporary user handle', lastUpdatedTime: epoch, lastUpdatedBy: 'none' },
  ...{ resourceType: { resourceType: 'STORAGE' }, constraints: {}, generationId: 0, isDefault: false },
});

function obstacleTo(tables: Tables, storagePolicyId: string): Fault | undefined {
  if (!tables.storagePolicies.get(storagePolicyId)) return { type: 'InvalidArgument', message: 'Profile not found.' };
  const user = tables.cnsVolumes.find({ storagePolicyId }) ?? tables.vms.find({ storagePolicyId });
  return user && { type: 'PbmResourceInUse', message: 'The resource is in use.' };
}

export const policyMethods: Methods = {
  PbmRetrieveServiceContent: {
    on: 'PbmServiceInstance',
    open: true,
    reads: true,
    run: () => ({
      aboutInfo: { name: 'PBM', version: '2.0', instanceUuid },
      sessionManager: theOne('PbmSessionManager'),
      capabilityMetadataManager: theOne('PbmCapabilityMetadataManager'),
      profileManager: theOne('PbmProfileProfileManager'),
      complianceManager: theOne('PbmComplianceManager'),
      placementSolver: theOne('PbmPlacementSolver'),
    }),
  },
  PbmQueryProfile: {
    on: 'PbmProfileProfileManager',
    reads: true,
    run(context, request: Target & { resourceType: { resourceType: string }; profileCategory?: string }) {
      demand(context, request._this, 'StorageProfile.View');
      if (request.resourceType.resourceType !== 'STORAGE') invalidArgument('resourceType');
      if ((request.profileCategory ?? 'REQUIREMENT') !== 'REQUIREMENT') return [];
      return context.tables.storagePolicies.all().map(({ id }) => ({ uniqueId: id }));
    },
  },
  PbmRetrieveContent: {
    on: 'PbmProfileProfileManager',
    reads: true,
    run: ({ tables }, { profileIds }: { profileIds: ProfileId[] }) =>
      profileIds.map(({ uniqueId }) =>
        showPolicy(tables.storagePolicies.get(uniqueId) ?? invalidArgument('profileIds')),
      ),
  },
  // It answers with success, and lists the profiles that it could not delete.
  PbmDelete: {
    on: 'PbmProfileProfileManager',
    run(context, { _this, profileId: ids }: Target & { profileId: ProfileId[] }) {
      demand(context, _this, 'StorageProfile.Update');
      return ids.flatMap((profileId) => {
        const fault = obstacleTo(context.tables, profileId.uniqueId);
        if (!fault) context.tables.storagePolicies.delete(profileId.uniqueId);
        return fault ? { profileId, fault: localized(fault) } : [];
      });
    },
  },
};

function showVolume({ id, name, clusterId, datastoreId, storagePolicyId }: CnsVolume): object {
  const containerCluster = { clusterType: 'KUBERNETES', clusterId, vSphereUser: 'csi', clusterFlavor: 'VANILLA' };
  return {
    ...{ volumeId: { id }, datastoreUrl: datastoreUrl(datastoreId), name, volumeType: 'BLOCK', storagePolicyId },
    metadata: { containerCluster, containerClusterArray: [containerCluster] },
  };
}

const isAttached = (tables: Tables, id: string): boolean =>
  tables.vms.all().some(({ devices }) => devices.filter(isDisk).some(({ volumeId }) => volumeId === id));

export const volumeMethods: Methods = {
  CnsQueryVolume: {
    on: 'CnsVolumeManager',
    reads: true,
    run(context, { _this, filter }: Target & { filter: VolumeFilter }) {
      demand(context, _this, 'Cns.Searchable');
      onlyFields(filter, 'CnsQueryFilter', ['volumeIds', 'containerClusterIds', 'cursor']);
      const { volumeIds, containerClusterIds, cursor: { offset = 0, limit = largestPage } = {} } = filter;
      const all = context.tables.cnsVolumes
        .all()
        .filter((volume) => volumeIds?.some(({ id }) => id === volume.id) ?? true)
        .filter(({ clusterId }) => containerClusterIds?.includes(clusterId) ?? true);
      const volumes = all.slice(offset, offset + Math.min(limit, largestPage)).map(showVolume);
      return { volumes, cursor: { offset: offset + volumes.length, limit, totalRecords: all.length } };
    },
  },
  CnsDeleteVolume: {
    on: 'CnsVolumeManager',
    run(context, { _this, volumeIds: [volumeId, another] }: Target & { volumeIds: { id: string }[] }) {
      const { tables } = context;
      demand(context, _this, 'Datastore.FileManagement');
      if (!volumeId || another) return invalidArgument('volumeIds');
      const { id } = volumeId;
      const { name } =
        tables.cnsVolumes.get(id) ?? raise('NotFound', 'The object or item referred to could not be found.');
      const about = { name: 'CnsDeleteVolume', descriptionId: 'com.vmware.cns.tasks.deletevolume', entityName: name };
      return startTask(context, { ...about, entity: _this }, () => {
        requireIdle(tables, [id]);
        // The task succeeds either way, and its result has the volume's fault.
        const inUse = { type: 'ResourceInUse', message: "The resource 'volume' is in use." };
        const fault = isAttached(tables, id) ? localized(inUse) : undefined;
        const volumeResults = [{ _type: 'CnsVolumeOperationResult', volumeId, fault }];
        const result = { _type: 'CnsVolumeOperationBatchResult', volumeResults };
        const changes = fault ? [] : [remove('cnsVolumes', id)];
        return { operation: 'cns_volume.delete', name, busyIds: [id], changes, result };
      });
    },
  },
};
