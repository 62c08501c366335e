import * as z from 'zod';
import type { Account } from '../account/account.js';
import { hex } from '../account/identity.js';
import type { Tables } from '../account/operations.js';
import { type App, body, type Call, found, refuse, takes } from '../cloud/http.js';
import type { Tag } from './model.js';
import { isGranted } from './soap/method.js';
import { addCategory, addTag, attachTag, tagsOn } from './tags.js';
import { managed } from './tree.js';
import { mayLogIn } from './users.js';

const sessionHeader = 'vmware-api-session-id';
const objectId = z.strictObject({ id: z.string(), type: z.string() });
const name = z.string().min(1).max(255);
const cardinality = z.enum(['SINGLE', 'MULTIPLE']);
const associableTypes = z.array(z.string().transform((type) => type.replace(/^urn:vim25:/, '')));

const value = (c: Call, result?: unknown): Response =>
  result === undefined ? c.body(null) : c.json({ value: result });
const idIn = (c: Call): string => c.req.param('id')?.replace(/^id:/, '') ?? '';
const tagOf = ({ tags }: Tables, id: string) => found(tags.get(id), `Tag ${id}`);
const categoryOf = ({ tagCategories }: Tables, id: string) => found(tagCategories.get(id), `Category ${id}`);

function demand(c: Call, privilege: string): void {
  if (!isGranted(c.var.account, `InventoryService.Tagging.${privilege}`))
    refuse(403, 'unauthorized', 'Permission denied');
}

function requireFree(taken: { id: string; name: string } | undefined, ownId?: string): void {
  if (taken && taken.id !== ownId) refuse(400, 'already_exists', `The name ${taken.name} is already in use`);
}

/** Serves the path's `~action`s. */
function actions(app: App, path: string, handlers: Record<string, (c: Call) => Promise<unknown> | unknown>): void {
  app.post(path, async (c) => {
    const handler = handlers[c.req.query('~action') ?? ''];
    return handler ? value(c, await handler(c)) : c.notFound();
  });
}

function deleteTag(tables: Tables, tagId: string): void {
  for (const { id } of tables.tagAttachments.where({ tagId })) tables.tagAttachments.delete(id);
  tables.tags.delete(tagId);
}

function sessionRoutes(app: App, tables: Tables): void {
  const tokens = new Set<string>();
  const unauthenticated = (): never => refuse(401, 'unauthenticated', 'Authentication required.');
  app.post('/session', (c) => {
    const login = Buffer.from(c.req.header('authorization')?.replace(/^Basic /, '') ?? '', 'base64').toString();
    const [user = '', ...password] = login.split(':');
    if (!mayLogIn(tables, user, password.join(':'))) unauthenticated();
    const token = hex(32);
    tokens.add(token);
    return value(c, token);
  });
  app.use((c, next) => (tokens.has(c.req.header(sessionHeader) ?? '') ? next() : unauthenticated()));
  app.delete('/session', (c) => {
    tokens.delete(c.req.header(sessionHeader) ?? '');
    return value(c);
  });
}

function categoryRoutes(app: App, tables: Tables): void {
  const { tagCategories: categories } = tables;
  const spec = z.strictObject({ name, description: z.string(), cardinality, associable_types: associableTypes });
  app.get('/category', (c) =>
    value(
      c,
      categories.all().map(({ id }) => id),
    ),
  );
  app.post('/category', async (c) => {
    const { associable_types, ...given } = (await body(c, { create_spec: spec })).create_spec;
    demand(c, 'CreateCategory');
    requireFree(categories.find({ name: given.name }));
    takes(c, 'tag.change', given.name);
    return value(c, addCategory(tables, { ...given, associableTypes: associable_types }).id);
  });
  app.get('/category/:id', (c) => {
    const { associableTypes: associable_types, ...category } = categoryOf(tables, idIn(c));
    return value(c, { ...category, associable_types, used_by: [] });
  });
  app.patch('/category/:id', async (c) => {
    const { update_spec } = await body(c, { update_spec: spec.partial() });
    const before = categoryOf(tables, idIn(c));
    const { associable_types: types = before.associableTypes, ...given } = update_spec;
    demand(c, 'EditCategory');
    if (given.name) requireFree(categories.find({ name: given.name }), before.id);
    const narrows = before.cardinality === 'MULTIPLE' && given.cardinality === 'SINGLE';
    if (narrows || before.associableTypes.some((type) => !types.includes(type))) {
      refuse(400, 'invalid_argument', 'A category can only be widened');
    }
    categories.update(before.id, { ...given, associableTypes: types });
    return value(c);
  });
  app.delete('/category/:id', (c) => {
    const { id: categoryId } = categoryOf(tables, idIn(c));
    demand(c, 'DeleteCategory');
    for (const { id } of tables.tags.where({ categoryId })) deleteTag(tables, id);
    categories.delete(categoryId);
    return value(c);
  });
}

function tagRoutes(app: App, tables: Tables): void {
  const spec = z.strictObject({ name, description: z.string() });
  app.get('/tag', (c) =>
    value(
      c,
      tables.tags.all().map(({ id }) => id),
    ),
  );
  app.post('/tag', async (c) => {
    const { category_id, ...given } = (await body(c, { create_spec: spec.extend({ category_id: z.string() }) }))
      .create_spec;
    const { id: categoryId } = categoryOf(tables, category_id);
    demand(c, 'CreateTag');
    requireFree(tables.tags.find({ categoryId, name: given.name }));
    takes(c, 'tag.change', given.name);
    return value(c, addTag(tables, { ...given, categoryId }).id);
  });
  app.get('/tag/:id', (c) => {
    const { categoryId: category_id, ...tag } = tagOf(tables, idIn(c));
    return value(c, { ...tag, category_id, used_by: [] });
  });
  app.patch('/tag/:id', async (c) => {
    const { update_spec: given } = await body(c, { update_spec: spec.partial() });
    const { id, categoryId } = tagOf(tables, idIn(c));
    demand(c, 'EditTag');
    if (given.name) requireFree(tables.tags.find({ categoryId, name: given.name }), id);
    tables.tags.update(id, given);
    return value(c);
  });
  app.delete('/tag/:id', (c) => {
    demand(c, 'DeleteTag');
    deleteTag(tables, tagOf(tables, idIn(c)).id);
    return value(c);
  });
  actions(app, '/tag/:id', {
    'list-tags-for-category': (c) =>
      tables.tags.where({ categoryId: categoryOf(tables, idIn(c)).id }).map(({ id }) => id),
  });
}

function associationRoutes(app: App, tables: Tables): void {
  async function pairIn(c: Call): Promise<[Tag, z.infer<typeof objectId>]> {
    const { object_id: object } = await body(c, { object_id: objectId });
    const tag = tagOf(tables, idIn(c));
    demand(c, 'AttachTag');
    // No one has a privilege on an object that does not exist.
    if (managed(tables, object.id)?.type !== object.type) refuse(403, 'unauthorized', 'Permission denied');
    takes(c, 'tag.change', tag.name);
    return [tag, object];
  }
  const objectsWith = (tagId: string) =>
    tables.tagAttachments.where({ tagId }).flatMap(({ objectId: id }) => {
      const object = managed(tables, id);
      return object ? { id, type: object.type } : [];
    });
  const idsOn = ({ id }: { id: string }): string[] => tagsOn(tables, id).map((tag) => tag.id);

  actions(app, '/tag-association/:id', {
    async attach(c) {
      const [tag, object] = await pairIn(c);
      const { cardinality, associableTypes: types } = categoryOf(tables, tag.categoryId);
      if (types.length > 0 && !types.includes(object.type)) {
        refuse(400, 'invalid_argument', `Tagging associable types violation: ${object.type}`);
      }
      const rival = tagsOn(tables, object.id).some(
        (other) => other.categoryId === tag.categoryId && other.id !== tag.id,
      );
      if (rival && cardinality === 'SINGLE') refuse(400, 'invalid_argument', 'Tagging cardinality violation');
      attachTag(tables, tag.id, object.id);
    },
    async detach(c) {
      const [tag, object] = await pairIn(c);
      tables.tagAttachments.delete(`${tag.id} ${object.id}`);
    },
    'list-attached-objects': (c) => objectsWith(tagOf(tables, idIn(c)).id),
  });
  actions(app, '/tag-association', {
    'list-attached-tags': async (c) => idsOn((await body(c, { object_id: objectId })).object_id),
    'list-attached-tags-on-objects': async (c) =>
      (await body(c, { object_ids: z.array(objectId) })).object_ids
        .map((object_id) => ({ object_id, tag_ids: idsOn(object_id) }))
        .filter(({ tag_ids }) => tag_ids.length > 0),
    'list-attached-objects-on-tags': async (c) =>
      (await body(c, { tag_ids: z.array(z.string()) })).tag_ids
        .map((tag_id) => ({ tag_id, object_ids: objectsWith(tag_id) }))
        .filter(({ object_ids }) => object_ids.length > 0),
  });
}

/** Tags, under the REST paths that govmomi and so the provider use. */
export function taggingRoutes(app: App, { tables }: Account): void {
  const cis = app.basePath('/rest/com/vmware/cis');
  sessionRoutes(cis, tables);
  for (const add of [categoryRoutes, tagRoutes, associationRoutes]) add(cis.basePath('/tagging'), tables);
}
