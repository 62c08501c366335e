import { resourceTypes } from './objects.js';

export const pathOf = (groupVersion: string): string => `${groupVersion === 'v1' ? '/api' : '/apis'}/${groupVersion}`;

const groupVersions = [...new Set(resourceTypes.map(({ groupVersion }) => groupVersion))];

function group(groupVersion: string): object {
  const [name, version] = groupVersion.split('/');
  return { name, versions: [{ groupVersion, version }], preferredVersion: { groupVersion, version } };
}

function resourceList(groupVersion: string): object {
  const resources = resourceTypes
    .filter((type) => type.groupVersion === groupVersion)
    .map(({ plural, kind, namespaced, shortNames }) => {
      return { name: plural, singularName: kind.toLowerCase(), kind, namespaced, shortNames, verbs: ['get', 'list'] };
    });
  return { kind: 'APIResourceList', apiVersion: 'v1', groupVersion, resources };
}

/** By path. */
export const discovery = new Map<string, object>([
  ['/api', { kind: 'APIVersions', versions: ['v1'] }],
  [
    '/apis',
    { kind: 'APIGroupList', apiVersion: 'v1', groups: groupVersions.filter((each) => each !== 'v1').map(group) },
  ],
  ...groupVersions.map((groupVersion): [string, object] => [pathOf(groupVersion), resourceList(groupVersion)]),
]);
