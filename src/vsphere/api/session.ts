import { setTimeout as sleep } from 'node:timers/promises';
import { backOffMs } from '../../calls.js';
import { ExitCode, InstallerError } from '../../errors.js';
import { isFault, noAnswer, notAuthenticated } from './errors.js';
import type { Connection } from './transport.js';

const mostAttempts = 6;

export function loginRefused({ server, user }: Connection, cause: string): InstallerError {
  return new InstallerError(ExitCode.config, `vCenter ${server} refused the login of ${user}: ${cause}`, {
    next: 'Check the user and the password. VSPHERE_PASSWORD beats the password in install-config.yaml.',
  });
}

/** A login that is made when it is first needed, and again when it has expired. SOAP and REST each have their own. */
export class Session<Ticket> {
  #ticket: Promise<Ticket> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly logIn: () => Promise<Ticket>,
    private readonly logOut: (ticket: Ticket) => Promise<unknown>,
  ) {}

  /** Starts `work` again if a call of it gets no answer, so it must be safe to repeat. */
  async run<T>(work: (ticket: Ticket) => Promise<T>): Promise<T> {
    const { signal, interval } = this.connection;
    for (let attempt = 1; ; attempt++) {
      // A refused login is kept, since a few more would lock the user out.
      this.#ticket ??= this.logIn();
      const ticket = this.#ticket;
      let loggedIn = false;
      try {
        const granted = await ticket;
        loggedIn = true;
        return await work(granted);
      } catch (error) {
        if (!isFault(error, noAnswer, 'SystemError', notAuthenticated)) throw error;
        const hasExpired = error.fault === notAuthenticated;
        if ((hasExpired || !loggedIn) && this.#ticket === ticket) this.#ticket = undefined;
        if (attempt === mostAttempts) throw error;
        if (!hasExpired) await sleep(interval(backOffMs(attempt)), undefined, { signal });
      }
    }
  }

  /** A session that cannot be ended expires by itself. */
  async end(): Promise<void> {
    await this.#ticket?.then(this.logOut).catch(() => undefined);
  }
}
