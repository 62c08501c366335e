import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { matches } from '../../account/faults.js';
import type { SearchDocument } from '../../account/search-index.js';
import { type App, body, query, refuse, text } from '../http.js';
import { may, type Target } from '../iam/access.js';
import { pageSize } from '../paging.js';

const mostTags = 1000;

const tag = z
  .string()
  .regex(/^[A-Za-z0-9 _.:-]{1,128}$/, 'a tag is 1 to 128 letters, digits, spaces and _ - . :')
  .toLowerCase();
export const tagList = z
  .array(tag)
  .max(mostTags)
  .default([])
  .transform((tags) => [...new Set(tags)]);

const scope = { account_id: text, tag_type: z.enum(['user', 'access', 'service']).default('user') };
const changeScope = { ...scope, tag_type: z.literal('user').optional() };

export const documentTarget = ({ crn, resourceGroupId }: SearchDocument): Target => ({
  serviceName: crn.split(':')[4] ?? '',
  resourceGroupId,
});

export function taggingRoutes(app: App, { search, faultFile, tables: { tagNames } }: Account): void {
  const isDropped = (name: string) =>
    faultFile.last.dropTags.some((entry) => matches(entry.name, name) && faultFile.strikes(entry));

  app.post('/v3/tags/:change{attach|detach}', async (c) => {
    const { replace } = query(c, { ...changeScope, replace: z.stringbool().default(false) });
    const asked = await body(c, {
      resources: z
        .array(z.strictObject({ resource_id: z.string(), resource_type: text }))
        .min(1)
        .max(100),
      tag_names: tagList,
      tag_name: tag.optional(),
    });
    const names = asked.tag_name ? [...asked.tag_names, asked.tag_name] : asked.tag_names;
    if (names.length === 0) refuse(400, 'bad_request', 'No tag is given');
    const attaching = c.req.param('change') === 'attach';
    const documents = new Map(search.current().map((document) => [document.crn, document]));

    /** Returns what went wrong. */
    function change(crn: string): string | undefined {
      const document = documents.get(crn);
      if (!document || !may(c, 'edit', documentTarget(document)))
        return 'The resource was not found or may not be tagged';
      if (attaching && isDropped(document.name)) return 'The tags could not be attached';
      const others = document.tags.filter((name) => !replace && !names.includes(name));
      const tags = attaching ? [...new Set([...others, ...names])] : others;
      if (tags.length > mostTags) return `A resource takes at most ${mostTags} tags`;
      search.setTags(crn, tags);
      return undefined;
    }
    const results = asked.resources.map(({ resource_id }) => {
      const message = change(resource_id);
      return { resource_id, is_error: message !== undefined, message };
    });
    return c.json({ results });
  });

  app.get('/v3/tags', (c) => {
    const { attached_to, attached_only, tag_type, offset, limit } = query(c, {
      ...scope,
      attached_to: text,
      attached_only: z.stringbool().default(false),
      providers: z.literal('ghost').optional(),
      offset: z.coerce.number().int().nonnegative().default(0),
      limit: pageSize(100, 1000),
    });
    const attached = search.current().flatMap(({ crn, tags }) => (crn === (attached_to ?? crn) ? tags : []));
    const userTags = attached_to || attached_only ? attached : tagNames.all().map(({ id }) => id);
    const names = tag_type === 'user' ? [...new Set(userTags)].sort() : [];
    const items = names.slice(offset, offset + limit).map((name) => ({ name }));
    return c.json({ total_count: names.length, offset, limit, items });
  });

  app.delete('/v3/tags/:name', (c) => {
    const name = c.req.param('name').toLowerCase();
    if (search.current().some(({ tags }) => tags.includes(name)))
      refuse(400, 'tag_in_use', `Tag ${name} is attached to a resource`);
    tagNames.delete(name);
    return c.json({ results: [{ provider: 'ghost', is_error: false }] });
  });
}
