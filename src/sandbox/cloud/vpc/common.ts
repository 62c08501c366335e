import * as z from 'zod';
import { crn, hex } from '../../account/identity.js';
import type { Named, Row, Subnet, Vpc } from '../../account/model.js';
import type { Table } from '../../account/store.js';
import { body, type Call, found, reference, refuse, resourceGroupOf } from '../http.js';
import { authorize, onlyReads } from '../iam/access.js';
import { collection } from '../paging.js';

export const vpcName = z
  .string()
  .max(63)
  .regex(/^[a-z]([-a-z0-9]*[a-z0-9])?$/, 'must be lower-case letters, digits and inner dashes');
export const nameOrRandom = vpcName.default(() => `unnamed-${hex(12)}`);
export const resourceGroupField = reference.optional();

export type Resource = Pick<Vpc, 'id' | 'name' | 'crn' | 'region' | 'resourceGroupId' | 'createdAt'>;

const permit = (c: Call, resourceGroupId?: string) =>
  authorize(c, onlyReads(c) ? 'view' : 'edit', { serviceName: 'is', resourceGroupId });

/** The resource group of a new resource, if the caller may create it there. */
export function groupFor(c: Call, asked: { resource_group?: Row | undefined }): string {
  const id = resourceGroupOf(c, asked.resource_group?.id);
  permit(c, id);
  return id;
}

/** The resource that the path's `:id` names, if the caller may read or change it. */
export function resourceOf<T extends Resource>(c: Call, table: Table<T>, type: string): T {
  const id = c.req.param('id') ?? '';
  const row = lookUp(table, type, id);
  permit(c, row.resourceGroupId);
  return row;
}

export const lookUp = <T extends Row>(table: Table<T>, type: string, id: string): T =>
  found(table.get(id), `${type.replaceAll('_', ' ')} ${id}`, `${type}_not_found`);

export function list<T extends Named>(
  c: Call,
  field: string,
  rows: T[],
  view: (row: T) => object,
  asked: Parameters<typeof collection>[4],
) {
  permit(c);
  return c.json({ ...collection(c, field, rows, view, asked), total_count: rows.length });
}

export function requireFreeName(siblings: readonly { name: string }[], name: string): void {
  if (siblings.some((row) => row.name === name))
    refuse(409, 'validation_unique_failed', `The name ${name} is already in use`);
}

/** Renames the resource of the path. `scope` is the field within which names are unique. */
export async function rename<T extends Resource>(c: Call, table: Table<T>, type: string, scope: keyof T): Promise<T> {
  const { name } = await body(c, { name: vpcName });
  const row = resourceOf(c, table, type);
  requireFreeName(
    table.all().filter((other) => other[scope] === row[scope] && other.id !== row.id),
    name,
  );
  return table.put({ ...row, name });
}

export function requireAvailable({ name, status }: Vpc | Subnet): void {
  if (status !== 'available') refuse(409, 'resource_not_available', `${name} is ${status}, not available`);
}

export function requireUnused(type: string, name: string, users: readonly { name: string }[]): void {
  if (users.length === 0) return;
  refuse(
    409,
    `${type}_in_use`,
    `${name} cannot be deleted while it is used by ${users.map((user) => user.name).join(', ')}`,
  );
}

export const hrefOf = (region: string, path: string): string => `https://${region}.iaas.cloud.ibm.com/v1/${path}`;

export const referenceTo = (type: string, { id, name, crn, region }: Resource) => ({
  id,
  name,
  crn,
  href: hrefOf(region, `${type}s/${id}`),
  resource_type: type,
});

export const zoneReference = (region: string, name: string) => ({
  name,
  href: hrefOf(region, `regions/${region}/zones/${name}`),
});

export const groupReference = (id: string) => ({
  id,
  href: `https://resource-controller.cloud.ibm.com/v2/resource_groups/${id}`,
});

export function resourceView(c: Call, type: string, row: Resource) {
  const name = c.var.account.tables.resourceGroups.get(row.resourceGroupId)?.name;
  return {
    ...referenceTo(type, row),
    created_at: row.createdAt,
    resource_group: { ...groupReference(row.resourceGroupId), name },
  };
}

/** A VPC's default network ACL and routing table, which allow and route everything and are not modelled. */
export function defaultsOf({ id, region }: Vpc) {
  const [acl, table] = [`${id.slice(0, -4)}0ac1`, `${id.slice(0, -4)}0ab1`];
  return {
    acl: {
      id: acl,
      name: 'default-acl',
      crn: crn('is', region, '', 'network-acl', acl),
      href: hrefOf(region, `network_acls/${acl}`),
    },
    routingTable: {
      id: table,
      name: 'default-routes',
      crn: crn('is', region, '', 'vpc-routing-table', `${id}/${table}`),
      href: hrefOf(region, `vpcs/${id}/routing_tables/${table}`),
      resource_type: 'routing_table',
    },
  };
}
