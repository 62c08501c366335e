import * as z from 'zod';
import { parseReply } from '../../calls.js';
import { parseJson } from '../../json.js';
import { isFault, noAnswer, notAuthenticated, notFound, unlessGone } from './errors.js';
import { loginRefused, Session } from './session.js';
import type { Request, Transport } from './transport.js';
import type { Ref } from './xml.js';

const category = z.object({ id: z.string(), name: z.string() });
const tag = category.extend({ category_id: z.string() });
export type Category = z.infer<typeof category>;
export type Tag = z.infer<typeof tag>;

const list = <T>(item: z.ZodType<T>) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const ids = list(z.string());
const object = z.object({ type: z.string(), id: z.string() });
const objectId = ({ type, id }: Ref): Ref => ({ id, type });
const nothing = z.unknown();

const refusal = z.object({
  type: z.string().optional(),
  value: z.object({ messages: list(z.object({ default_message: z.string() })) }).optional(),
});
const faultsByStatus: Record<number, string> = { 401: notAuthenticated, 404: notFound, 500: noAnswer };

/** Tags, through the `/rest` paths that the provider needs too. Every call here is safe to repeat. */
export function tagsClient(transport: Transport) {
  const { connection } = transport;

  async function send<T>(request: Request, result: z.ZodType<T>): Promise<T> {
    const call = `${request.method} ${request.path}`;
    const { statusCode, text } = await transport.send(call, {
      ...request,
      path: `/rest/com/vmware/cis${request.path}`,
    });
    if (statusCode !== 200) {
      const { type, value } = parseJson(text, refusal) ?? {};
      const said = value?.messages.map((message) => message.default_message).join(' ') || type;
      const cause = [`status ${statusCode}`, said].filter(Boolean).join(': ');
      throw transport.failure(call, cause, faultsByStatus[statusCode] ?? 'Refused');
    }
    const body = parseJson(text || '{}', z.object({ value: nothing.optional() }));
    if (!body) throw transport.failure(call, 'the reply is not JSON', 'NotJson');
    return parseReply(`vCenter ${connection.server}: ${call}`, result, body.value);
  }

  const withToken = (token: string) => ({ 'vmware-api-session-id': token });
  const session = new Session(
    connection,
    () => {
      const authorization = `Basic ${Buffer.from(`${connection.user}:${connection.password}`).toString('base64')}`;
      const headers = { authorization, 'vmware-use-header-authn': 'true' };
      return send({ method: 'POST', path: '/session', headers }, z.string()).catch((error) => {
        throw isFault(error, notAuthenticated) ? loginRefused(connection, 'the user or the password is wrong') : error;
      });
    },
    (token) => send({ method: 'DELETE', path: '/session', headers: withToken(token) }, nothing),
  );

  function call<T>(method: Request['method'], path: string, result: z.ZodType<T>, body?: object): Promise<T> {
    const json = body && { 'content-type': 'application/json' };
    return session.run((token) => {
      const headers = { ...withToken(token), ...json };
      return send({ method, path: `/tagging/${path}`, headers, body: JSON.stringify(body) }, result);
    });
  }
  const at = (collection: string, id: string) => `${collection}/id:${encodeURIComponent(id).replaceAll('%3A', ':')}`;
  const get = <T>(collection: string, id: string, result: z.ZodType<T>) =>
    unlessGone(call('GET', at(collection, id), result));

  /** Lists give only IDs, so each is read for its name, but only once. */
  function reader<T>(collection: string, result: z.ZodType<T>) {
    const known = new Map<string, Promise<T | undefined>>();
    return async (all: string[]): Promise<T[]> => {
      for (const id of all.filter((each) => !known.has(each))) {
        const answer = get(collection, id, result);
        known.set(id, answer);
        answer.catch(() => known.delete(id));
      }
      return (await Promise.all(all.map((id) => known.get(id)))).flatMap((each) => (each ? [each] : []));
    };
  }
  const categoriesById = reader('category', category);
  const tagsById = reader('tag', tag);
  const associate = (action: string) => async (tagId: string, target: Ref) => {
    await call('POST', `${at('tag-association', tagId)}?~action=${action}`, nothing, { object_id: objectId(target) });
  };

  return {
    end: () => session.end(),
    category: (id: string) => get('category', id, category),
    tag: (id: string) => get('tag', id, tag),
    categoriesById,
    /** vCenter cannot look a category up by its name. */
    categories: async () => categoriesById(await call('GET', 'category', ids)),

    async tagsIn(categoryId: string): Promise<Tag[]> {
      const path = `${at('tag', categoryId)}?~action=list-tags-for-category`;
      return tagsById((await unlessGone(call('POST', path, ids))) ?? []);
    },

    /** By the objects' IDs. */
    async tagsOn(objects: Ref[]): Promise<Map<string, Tag[]>> {
      if (objects.length === 0) return new Map();
      const path = 'tag-association?~action=list-attached-tags-on-objects';
      const rows = list(z.object({ object_id: object, tag_ids: ids }));
      const attached = await call('POST', path, rows, { object_ids: objects.map(objectId) });
      return new Map(
        await Promise.all(attached.map(async (row) => [row.object_id.id, await tagsById(row.tag_ids)] as const)),
      );
    },

    /** By the tags' IDs. It may name objects that have just been deleted. */
    async objectsWith(tagIds: string[]): Promise<Map<string, Ref[]>> {
      if (tagIds.length === 0) return new Map();
      const path = 'tag-association?~action=list-attached-objects-on-tags';
      const rows = list(z.object({ tag_id: z.string(), object_ids: list(object) }));
      return new Map((await call('POST', path, rows, { tag_ids: tagIds })).map((row) => [row.tag_id, row.object_ids]));
    },

    attach: associate('attach'),
    detach: associate('detach'),

    /** A category takes its tags with it, and a tag leaves whatever it is attached to. */
    async delete(collection: 'category' | 'tag', id: string): Promise<void> {
      await call('DELETE', at(collection, id), nothing);
    },
  };
}
