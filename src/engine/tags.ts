const ownerPrefix = 'installer.resource-owner:';
const stagePrefix = 'installer.stage:';

/** The owner of what an exported stack creates. The sweep leaves such resources. */
export const externalOwner = 'external';

export const ownerTag = (owner: string): string => `${ownerPrefix}${owner}`;
export const stageTag = (stage: string): string => `${stagePrefix}${stage}`;

export function ownersIn(tags: readonly string[]): string[] {
  return tags.filter((tag) => tag.startsWith(ownerPrefix)).map((tag) => tag.slice(ownerPrefix.length));
}
