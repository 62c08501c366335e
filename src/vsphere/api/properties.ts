import * as z from 'zod';
import { parseReply } from '../../calls.js';
import { isFault, notFound } from './errors.js';
import { type Caller, nothing, type Service, type Soap } from './soap.js';
import { type Elements, localizedFault, many, type Ref, ref, text, toXml, typed } from './xml.js';

/** The schema of each property, by its path. One that is not set is absent. */
type Shape = Record<string, z.ZodType>;
export type Read<S extends Shape> = z.infer<z.ZodObject<S>> & Ref;

const pageSize = 1000;

const page = z
  .object({
    token: text.optional(),
    objects: many(
      z.object({
        obj: ref,
        propSet: many(z.object({ name: text, val: z.unknown() })),
        missingSet: many(z.object({ path: text, fault: localizedFault })),
      }),
    ),
  })
  .optional();

async function retrieve<S extends Shape>(
  { call, content, failure }: Caller,
  type: string,
  shape: S,
  objectSet: Elements[],
  service?: Service,
): Promise<Read<S>[]> {
  const collector = content.propertyCollector;
  const schema = z.object(shape);
  const specSet = { propSet: { type, pathSet: Object.keys(shape) }, objectSet };
  const results: Read<S>[] = [];
  let next = await call(
    collector,
    'RetrievePropertiesEx',
    { specSet, options: { maxObjects: pageSize } },
    page,
    service,
  );
  for (;;) {
    for (const { obj, propSet, missingSet } of next?.objects ?? []) {
      const [missing] = missingSet;
      if (missing?.fault.type === notFound) continue;
      // This is also how vCenter says that the session has expired.
      if (missing) throw failure(`reading ${missing.path} of ${obj.id}`, missing.fault);
      const values = Object.fromEntries(propSet.map(({ name, val }) => [name, val]));
      results.push({ ...parseReply(`vCenter: reading ${obj.id}`, schema, values), ...obj });
    }
    if (!next?.token) return results;
    next = await call(collector, 'ContinueRetrievePropertiesEx', { token: next.token }, page, service);
  }
}

/** Reads objects of one type, and leaves out those that are gone. */
export function readAll<S extends Shape>(soap: Soap, objects: Ref[], shape: S, service?: Service): Promise<Read<S>[]> {
  return soap.run(async (caller) => {
    for (let left = objects; left[0];) {
      const objectSet = left.map((object) => ({ obj: toXml(object) }));
      try {
        return await retrieve(caller, left[0].type, shape, objectSet, service);
      } catch (error) {
        // One object that is gone fails the whole call.
        if (!isFault(error, notFound) || !left.some(({ id }) => id === error.objectId)) throw error;
        left = left.filter(({ id }) => id !== error.objectId);
      }
    }
    return [];
  });
}

export const read = async <S extends Shape>(soap: Soap, object: Ref, shape: S, service?: Service) =>
  (await readAll(soap, [object], shape, service))[0];

/** Reads every object of these types, a page at a time. A view and its pages last only as long as their session. */
export function listAll<S extends Shape>(soap: Soap, types: string[], shape: S): Promise<Read<S>[]> {
  return soap.run(async (caller) => {
    const { call, content } = caller;
    const range = { container: toXml(content.rootFolder), type: types, recursive: true };
    const view = await call(content.viewManager, 'CreateContainerView', range, ref);
    const selectSet = typed('TraversalSpec', { type: 'ContainerView', path: 'view', skip: false });
    const results = await retrieve(caller, 'ManagedEntity', shape, [{ obj: toXml(view), skip: true, selectSet }]);
    await call(view, 'DestroyView', {}, nothing);
    return results;
  });
}
