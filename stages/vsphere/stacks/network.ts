import { createHash } from 'node:crypto';
import type { TerraformStack } from 'cdktf';
import { Folder } from '../../../src/bindings/generated/providers/vsphere/folder/index.js';
import { ResourcePool } from '../../../src/bindings/generated/providers/vsphere/resource-pool/index.js';
import { Tag } from '../../../src/bindings/generated/providers/vsphere/tag/index.js';
import { TagCategory } from '../../../src/bindings/generated/providers/vsphere/tag-category/index.js';
import { externalOwner, ownerTag, stageTag } from '../../../src/engine/tags.js';
import { ownNames } from '../../../src/vsphere/names.js';
import type { Resources } from '../declare.js';
import type { FailureDomain } from '../values.js';
import { literal, vsphereProvider } from './common.js';

const taggedStages = ['network', 'bootstrap', 'post-bootstrap', 'cluster'];

const network: Resources<'cluster' | 'placement', 'tag_ids' | 'folder_ids' | 'resource_pool_ids'> = (
  stack,
  { cluster, placement },
  tagging,
) => {
  vsphereProvider(stack, cluster);

  const tagIds = declareTags(stack, cluster.infraId, tagging.tags);
  const tags = tagging.tags.flatMap((name) => tagIds.get(name) ?? []);

  /** Failure domains with the same parent share one resource, which is named after the first of them. */
  const onePer = (parentOf: (domain: FailureDomain) => string, declare: (parent: string, index: number) => string) => {
    const made = new Map<string, string>();
    return (domain: FailureDomain): string => {
      const parent = parentOf(domain);
      return made.getOrInsertComputed(parent, () => declare(parent, placement.indexOf(domain)));
    };
  };
  const ownFolder = onePer(
    ({ datacenterId }) => datacenterId,
    (datacenterId, index) =>
      new Folder(stack, `folder_${index}`, {
        path: ownNames(cluster.infraId).folder,
        type: 'vm',
        datacenterId,
        tags,
        // The provider would take off other people's tags, and misreads the path in a datacenter called vm-something.
        lifecycle: { ignoreChanges: 'all' },
      }).id,
  );
  const ownPool = onePer(
    ({ rootPoolId }) => rootPoolId,
    (parentResourcePoolId, index) =>
      new ResourcePool(stack, `pool_${index}`, {
        name: ownNames(cluster.infraId).pool,
        parentResourcePoolId,
        tags,
        // Its shares, limits and reservations are for vSphere's administrators to set.
        lifecycle: { ignoreChanges: 'all' },
      }).id,
  );

  const byDomain = (idOf: (domain: FailureDomain) => string) =>
    Object.fromEntries(placement.map((domain) => [literal(domain.name), idOf(domain)]));
  return {
    tag_ids: Object.fromEntries([...tagIds].map(([name, id]) => [literal(name), id])),
    folder_ids: byDomain((domain) => domain.borrowedFolder?.id ?? ownFolder(domain)),
    resource_pool_ids: byDomain((domain) => domain.borrowedPoolId ?? ownPool(domain)),
  };
};
export default network;

/** A tag must exist before it is attached. Any later stage may be ours or an export, so both owners have one. */
function declareTags(stack: TerraformStack, infraId: string, wanted: string[]): Map<string, string> {
  const category = new TagCategory(stack, 'tags', {
    name: ownNames(infraId).category,
    cardinality: 'MULTIPLE',
    associableTypes: ['Folder', 'ResourcePool', 'VirtualMachine'],
    // The provider sends these with a prefix and does not take it off what it reads.
    lifecycle: { ignoreChanges: ['associable_types'] },
  });
  const resourceNames = new Map([
    ...wanted.map((name) => [name, `user_${createHash('sha256').update(name).digest('hex').slice(0, 12)}`] as const),
    [ownerTag(infraId), 'owner'],
    [ownerTag(externalOwner), 'external_owner'],
    ...taggedStages.map((stage) => [stageTag(stage), `stage_${stage.replace('-', '_')}`] as const),
  ]);
  return new Map(
    [...resourceNames].map(([name, id]) => [
      name,
      new Tag(stack, id, { name: literal(name), categoryId: category.id }).id,
    ]),
  );
}
