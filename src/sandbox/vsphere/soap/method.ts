import type { Account } from '../../account/account.js';
import type { Tables } from '../../account/operations.js';
import type { Entity, Reference, VirtualMachine } from '../model.js';
import { type Managed, managed } from '../tree.js';
import { notFound, raise } from './faults.js';
import { isA } from './schema.js';

export interface View {
  container: Reference;
  type: string[];
  recursive: boolean;
}

/** It lasts as long as the host, or until it logs out. */
export interface Session {
  key: string;
  userName: string;
  views: Map<string, View>;
  /** The rest of each paged result, by its token. */
  pages: Map<string, { objects: object[]; size: number }>;
}

export interface Context {
  account: Account;
  tables: Tables;
  /** The caller's session. Raises `NotAuthenticated` if there is none. */
  session(): Session;
  isLoggedIn: boolean;
  logIn(userName: string): Session;
  logOut(): void;
}

export interface Method {
  /** The type of the object that it is called on. */
  on: string;
  /** Whether it is served without a session. */
  open?: true;
  /** Whether it leaves the inventory as it is. */
  reads?: true;
  /** Its arguments have been checked against the schema. */
  run(context: Context, parameters: never): unknown;
}
export type Methods = Record<string, Method>;
export interface Target {
  _this: Reference;
}

export function find(tables: Tables, reference: Reference): Managed {
  const object = managed(tables, reference.value);
  return object && isA(object.type, reference.type) ? object : notFound(reference);
}

export function findEntity(tables: Tables, reference: Reference, type: Entity['type']): Readonly<Entity> {
  const object = find(tables, reference);
  return object.type === type ? object : raise('InvalidType', `'${reference.value}' is not a ${type}`);
}

export const findVm = (tables: Tables, reference: Reference): Readonly<VirtualMachine> =>
  tables.vms.get(reference.value) ?? notFound(reference);

export const isGranted = ({ faultFile }: Account, privilege: string): boolean =>
  !faultFile.last.missingPrivileges.includes(privilege);

export function demand({ account }: Context, object: Reference, ...privileges: string[]): void {
  const privilegeId = privileges.find((privilege) => !isGranted(account, privilege));
  if (privilegeId) raise('NoPermission', 'Permission to perform this operation was denied.', { object, privilegeId });
}
