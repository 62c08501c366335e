import { randomUUID } from 'node:crypto';
import type { Reference } from '../model.js';
import { Typed } from '../soap/encode.js';
import { invalidArgument, localized, notAuthenticated, notFound, raise, unimplemented } from '../soap/faults.js';
import { type Context, find, type Methods, type Target, type View } from '../soap/method.js';
import { type Field, fieldsOf, isA, isKnown, primitives, referenceType, valuesOf } from '../soap/schema.js';
import { managed, referenceTo } from '../tree.js';
import { type Properties, propertiesOf } from './properties.js';

interface Selection {
  name?: string;
  /** Set in a traversal. Without them, `name` refers to one. */
  type?: string;
  path?: string;
  skip?: boolean;
  selectSet?: Selection[];
}
interface Filter {
  propSet: { type: string; all?: boolean; pathSet?: string[] }[];
  objectSet: { obj: Reference; skip?: boolean; selectSet?: Selection[] }[];
}

/** vCenter pages by its own choice too, whatever the caller asks for. */
const largestPage = 100;

function checkType(type: string): void {
  if (isKnown(type) && (isA(type, 'ExtensibleManagedObject') || isA(type, 'ManagedObjectView'))) return;
  unimplemented(`the managed type ${type}`);
}

function fieldAt(type: string, path: string): Pick<Field, 'type' | 'many'> {
  checkType(type);
  return path.split('.').reduce<Pick<Field, 'type' | 'many'>>(
    (owner, name) => {
      const isLeaf = owner.many || primitives.has(owner.type) || owner.type === referenceType || valuesOf(owner.type);
      if (!isLeaf && !isKnown(owner.type)) unimplemented(`the property ${path}`);
      const field = isLeaf ? undefined : fieldsOf(owner.type).find((other) => other.name === name);
      return field ?? raise('InvalidProperty', '', { name: path });
    },
    { type, many: false },
  );
}

function valueAt(properties: Properties, object: Reference, path: string): unknown {
  const [first = '', ...rest] = path.split('.');
  if (!(first in properties)) unimplemented(`the property ${first} of a ${object.type}`);
  return rest.reduce((value, name) => (value as Record<string, unknown> | undefined)?.[name], properties[first]);
}

/** The objects that the filter selects, each by its own type. */
function select(context: Context, { objectSet }: Filter): Reference[] {
  const traversalsIn = (selections: Selection[] = []): Selection[] =>
    selections.flatMap((selection) => (selection.path ? [selection, ...traversalsIn(selection.selectSet)] : []));
  const traversals = objectSet.flatMap(({ selectSet }) => traversalsIn(selectSet));
  const followed = new Set<string>();
  const selected = new Map<string, Reference>();

  function visit(object: Reference, skip = false, selections: Selection[] = []): void {
    if (!skip) selected.set(object.value, object);
    for (const selection of selections) {
      const traversal = selection.path ? selection : traversals.find(({ name }) => name === selection.name);
      const { type = '', path = '', ...onward } = traversal ?? invalidArgument('selectSet.name');
      if (fieldAt(type, path).type !== referenceType) raise('InvalidProperty', '', { name: path });
      const step = `${object.value} ${traversals.indexOf(traversal ?? selection)}`;
      if (!isA(object.type, type) || followed.has(step)) continue;
      followed.add(step);
      const targets = [valueAt(propertiesOf(context, object), object, path) ?? []].flat() as Reference[];
      for (const target of targets) visit(target, onward.skip, onward.selectSet);
    }
  }

  for (const { obj, skip, selectSet } of objectSet) {
    // Raises the fault for one that is gone.
    propertiesOf(context, obj);
    visit(referenceTo(managed(context.tables, obj.value) ?? { type: obj.type, id: obj.value }), skip, selectSet);
  }
  return [...selected.values()];
}

function contentsOf(context: Context, filter: Filter): object[] {
  for (const { type, all, pathSet = [] } of filter.propSet) {
    if (all) unimplemented('retrieving all properties');
    for (const path of pathSet) fieldAt(type, path);
  }
  // The collector answers without a session too, and then gives the fault in place of each property.
  const objects = context.isLoggedIn ? select(context, filter) : filter.objectSet.map(({ obj }) => obj);
  return objects.flatMap((obj): object[] => {
    const specs = filter.propSet.filter(({ type }) => isA(obj.type, type));
    if (specs.length === 0) return context.isLoggedIn ? [] : [context.session()];
    const paths = [...new Set(specs.flatMap(({ pathSet = [] }) => pathSet))].sort();
    if (!context.isLoggedIn) {
      return [{ obj, missingSet: paths.map((path) => ({ path, fault: localized(notAuthenticated(obj)) })) }];
    }
    const properties = propertiesOf(context, obj);
    const propSet = paths.flatMap((name) => {
      const [field, value] = [fieldAt(obj.type, name), valueAt(properties, obj, name)];
      return value === undefined ? [] : { name, val: field.type === 'anyType' ? value : new Typed(field, value) };
    });
    return [{ obj, propSet }];
  });
}

function page(context: Context, objects: object[], size: number): object | undefined {
  if (objects.length <= size) return objects.length > 0 ? { objects } : undefined;
  const token = randomUUID();
  context.session().pages.set(token, { objects: objects.slice(size), size });
  return { token, objects: objects.slice(0, size) };
}

export const collectorMethods: Methods = {
  RetrievePropertiesEx: {
    on: 'PropertyCollector',
    open: true,
    reads: true,
    run(context, { specSet, options }: { specSet: Filter[]; options: { maxObjects?: number } }) {
      const { maxObjects = largestPage } = options;
      if (maxObjects <= 0) invalidArgument('options.maxObjects');
      const objects = specSet.flatMap((filter) => contentsOf(context, filter));
      return page(context, objects, Math.min(maxObjects, largestPage));
    },
  },
  ContinueRetrievePropertiesEx: {
    on: 'PropertyCollector',
    reads: true,
    run(context, { token }: { token: string }) {
      const { pages } = context.session();
      const { objects, size } = pages.get(token) ?? invalidArgument('token');
      pages.delete(token);
      return page(context, objects, size);
    },
  },
  CreateContainerView: {
    on: 'ViewManager',
    reads: true,
    run({ tables, session }, { container, type = [], recursive }: Omit<View, 'type'> & Partial<View>) {
      if (['VirtualMachine', 'Datastore', 'Network'].includes(find(tables, container).type))
        invalidArgument('container');
      for (const name of type) checkType(name);
      const value = `session[${session().key}]${randomUUID()}`;
      session().views.set(value, { container, type, recursive });
      return { type: 'ContainerView', value };
    },
  },
  DestroyView: {
    on: 'ContainerView',
    reads: true,
    run({ session }, { _this }: Target) {
      if (!session().views.delete(_this.value)) notFound(_this);
    },
  },
};
