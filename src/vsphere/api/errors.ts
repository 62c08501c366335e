import { ExitCode, InstallerError } from '../../errors.js';

/** A call that vCenter refused or did not answer. It keeps nothing of the request, which may hold secrets. */
export class VcenterError extends InstallerError {
  constructor(
    message: string,
    /** The type of a SOAP fault, or the like for other failures. */
    readonly fault: string,
    /** The managed object that the fault is about, if it names one. */
    readonly objectId?: string,
    advice?: { next: string },
  ) {
    super(ExitCode.infrastructure, message, advice);
  }
}

export const noAnswer = 'NoAnswer';
export const notAuthenticated = 'NotAuthenticated';
export const notFound = 'ManagedObjectNotFound';

export const isFault = (error: unknown, ...faults: string[]): error is VcenterError =>
  error instanceof VcenterError && faults.includes(error.fault);

/** Nothing if, and only if, vCenter says that the object does not exist. */
export const unlessGone = <T>(answer: Promise<T>): Promise<T | undefined> =>
  answer.catch((error) => (isFault(error, notFound) ? undefined : Promise.reject(error)));
