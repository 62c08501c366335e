import type { ResourceType } from './objects.js';

export const pathOf = (groupVersion: string): string => `${groupVersion === 'v1' ? '/api' : '/apis'}/${groupVersion}`;

function group(groupVersion: string): object {
  const [name, version] = groupVersion.split('/');
  return { name, versions: [{ groupVersion, version }], preferredVersion: { groupVersion, version } };
}

function resourcesOf({ plural, kind, namespaced, shortNames, subresource }: ResourceType): object[] {
  return [
    { name: plural, singularName: kind.toLowerCase(), kind, namespaced, shortNames, verbs: ['get', 'list'] },
    ...(subresource
      ? [{ name: `${plural}/${subresource.name}`, singularName: '', kind, namespaced, verbs: ['get', 'update'] }]
      : []),
  ];
}

/** The discovery document at a path, if there is one. */
export function discover(types: ResourceType[], path: string): object | undefined {
  const groupVersions = [...new Set(types.map(({ groupVersion }) => groupVersion))];
  if (path === '/api') return { kind: 'APIVersions', versions: ['v1'] };
  if (path === '/apis') {
    return { kind: 'APIGroupList', apiVersion: 'v1', groups: groupVersions.filter((each) => each !== 'v1').map(group) };
  }
  const groupVersion = groupVersions.find((each) => pathOf(each) === path);
  const resources = types.filter((type) => type.groupVersion === groupVersion).flatMap(resourcesOf);
  return groupVersion ? { kind: 'APIResourceList', apiVersion: 'v1', groupVersion, resources } : undefined;
}
