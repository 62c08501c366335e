import { refuse } from '../../cloud/http.js';
import type { Fault, Reference } from '../model.js';

/** A refusal in vSphere's own terms. */
export class VimFault extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

export function raise(type: string, message: string, fields: Record<string, unknown> = {}): never {
  throw new VimFault({ type, message, fields });
}

export const localized = ({ type, message, fields }: Fault) => ({
  fault: { _type: type, ...fields },
  localizedMessage: message,
});

export const unimplemented = (what: string): never =>
  refuse(501, 'not_implemented', `The sandbox does not implement ${what}`);

export const invalidArgument = (invalidProperty: string): never =>
  raise('InvalidArgument', `A specified parameter was not correct: ${invalidProperty}`, { invalidProperty });

export const notSupported = (): never => raise('NotSupported', 'The operation is not supported on the object.');

export const notFound = (obj: Reference): never =>
  raise(
    'ManagedObjectNotFound',
    `The object 'vim.${obj.type}:${obj.value}' has already been deleted or has not been completely created`,
    { obj },
  );

export const notAuthenticated = (object: Reference): Fault => ({
  type: 'NotAuthenticated',
  message: 'The session is not authenticated.',
  fields: { object, privilegeId: 'System.View' },
});

/** Refuses the fields of a specification that the sandbox would otherwise ignore. */
export function onlyFields(spec: object, what: string, names: readonly string[]): void {
  const other = Object.keys(spec).find((name) => name !== '_type' && !names.includes(name));
  if (other) unimplemented(`${what}.${other}`);
}
