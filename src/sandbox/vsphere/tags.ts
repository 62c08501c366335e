import { randomUUID } from 'node:crypto';
import type { Tables } from '../account/operations.js';
import type { Tag, TagCategory } from './model.js';

export const addCategory = (tables: Tables, category: Omit<TagCategory, 'id'>): Readonly<TagCategory> =>
  tables.tagCategories.put({ ...category, id: `urn:vmomi:InventoryServiceCategory:${randomUUID()}:GLOBAL` });

export const addTag = (tables: Tables, tag: Omit<Tag, 'id'>): Readonly<Tag> =>
  tables.tags.put({ ...tag, id: `urn:vmomi:InventoryServiceTag:${randomUUID()}:GLOBAL` });

export function attachTag(tables: Tables, tagId: string, objectId: string): void {
  tables.tagAttachments.put({ id: `${tagId} ${objectId}`, tagId, objectId });
}

export const tagsOn = (tables: Tables, objectId: string): Readonly<Tag>[] =>
  tables.tagAttachments.where({ objectId }).flatMap(({ tagId }) => tables.tags.get(tagId) ?? []);

/** Attaches a tag by name, and makes it and its category if they are missing. */
export function label(tables: Tables, objectId: string, category: string, name: string): void {
  const { id: categoryId } =
    tables.tagCategories.find({ name: category }) ??
    addCategory(tables, { name: category, description: '', cardinality: 'SINGLE', associableTypes: [] });
  const tag = tables.tags.find({ categoryId, name }) ?? addTag(tables, { categoryId, name, description: '' });
  attachTag(tables, tag.id, objectId);
}
