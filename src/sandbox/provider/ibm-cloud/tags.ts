import { at, equivalent, listOf, recordsOf } from '../values.js';
import { api, type Resource } from './api.js';

const CONFIRM_POLLS = 10;
const CONFIRM_EVERY_MS = 3000;

export async function searchTags(resource: Resource, crn: string, field = 'tags'): Promise<string[]> {
  const body = { query: `crn:"${crn}"`, fields: ['access_tags', 'tags', 'service_tags'] };
  const found = await api(resource, 'GS_API').post('/v3/resources/search', body);
  return listOf(at(found, `items.0.${field}`)).map(String);
}

/** Tags come from search, which lags. If it fails they read as none. */
export async function readTags(resource: Resource, argument: string, field = 'tags'): Promise<void> {
  resource.set({ [argument]: await searchTags(resource, resource.text('crn'), field).catch(() => []) });
}

export async function changeTags(resource: Resource, crn: string, before: string[], after: string[]): Promise<void> {
  const changes = {
    detach: before.filter((tag) => !after.includes(tag)),
    attach: after.filter((tag) => !before.includes(tag)),
  };
  for (const [verb, tags] of Object.entries(changes)) {
    if (tags.length === 0) continue;
    const body = { resources: [{ resource_id: crn }], tag_names: tags };
    const { results } = await api(resource, 'GT_API').post(`/v3/tags/${verb}?tag_type=user`, body);
    if (recordsOf(results).some((result) => result.is_error)) {
      throw new Error(`Could not ${verb} the tags of ${crn}: ${JSON.stringify(results)}`);
    }
  }
}

/** Gives search a while to show exactly these tags. Giving up is no error. */
export async function confirmTags(resource: Resource, crn: string, tags: string[]): Promise<void> {
  const sorted = (names: string[]): string[] => names.map((name) => name.toLowerCase()).sort();
  for (let polls = 0; polls < CONFIRM_POLLS; polls++) {
    const found = await searchTags(resource, crn).catch(() => undefined);
    if (!found || equivalent(sorted(found), sorted(tags))) return;
    await resource.session.pause(CONFIRM_EVERY_MS);
  }
}

/** Brings a resource's own tags in line with its argument. The real provider only logs a failure. */
export async function writeTags(resource: Resource, argument: string, { confirm = true } = {}): Promise<void> {
  const [crn, before, after] = [resource.text('crn'), listOf(resource.prior?.[argument]), resource.texts(argument)];
  if (!crn || equivalent(before, after)) return;
  await changeTags(resource, crn, before.map(String), after).then(
    () => (confirm ? confirmTags(resource, crn, after) : undefined),
    () => undefined,
  );
}
