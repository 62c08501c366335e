import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { accountId } from '../../account/identity.js';
import type { SearchDocument } from '../../account/search-index.js';
import { type App, body, query, refuse, text } from '../http.js';
import { may } from '../iam/access.js';
import { page, pageSize } from '../paging.js';
import { compileQuery, type Fields } from './lucene.js';
import { documentTarget } from './tagging.js';

const defaultFields = ['crn', 'name', 'family', 'type', 'account_id'];
const tagFields = ['tags', 'access_tags', 'service_tags'];
const knownFields = [...defaultFields, ...tagFields, 'service_name', 'region', 'resource_group_id', 'creation_date'];

function fieldsOf({ crn, name, family, type, tags, resourceGroupId, createdAt }: SearchDocument): Fields {
  const [service_name, region] = crn.split(':').slice(4);
  const place = { account_id: accountId, service_name, region, resource_group_id: resourceGroupId };
  return { crn, name, family, type, tags, access_tags: [], service_tags: [], creation_date: createdAt, ...place };
}

interface Search {
  query: string;
  fields: string[];
  start?: string | undefined;
}

function searchOf(cursor: string): Search {
  try {
    return JSON.parse(Buffer.from(cursor, 'base64url').toString());
  } catch {
    return refuse(400, 'invalid_cursor', 'search_cursor is not a cursor of this service');
  }
}

export function searchRoutes(app: App, account: Account): void {
  app.post('/v3/resources/search', async (c) => {
    const { limit } = query(c, { limit: pageSize(10, 1000), account_id: text, timeout: text });
    const { search_cursor, ...asked } = await body(c, {
      query: z.string().min(1).default('*'),
      fields: z.array(z.enum([...knownFields, '*'])).default(defaultFields),
      search_cursor: text,
    });
    const search: Search = search_cursor ? searchOf(search_cursor) : asked;
    const test = compileQuery(search.query, knownFields);
    const hits = account.search
      .indexed()
      .filter((document) => test(fieldsOf(document)) && may(c, 'view', documentTarget(document)));
    const { rows, next } = page(
      hits.map((document) => ({ ...document, id: document.crn })),
      limit,
      search.start,
    );
    const shown = search.fields.includes('*') ? knownFields : ['crn', ...search.fields];
    return c.json({
      items: rows.map((row) =>
        Object.fromEntries(Object.entries(fieldsOf(row)).filter(([name]) => shown.includes(name))),
      ),
      limit,
      search_cursor: next && Buffer.from(JSON.stringify({ ...search, start: next })).toString('base64url'),
    });
  });
}
