import { setTimeout as sleep } from 'node:timers/promises';
import { hostsIn } from '../addresses.js';
import { backOffMs } from '../calls.js';
import { type Finding, type Kind, sweptKind } from '../engine/kinds.js';
import { ownerTag } from '../engine/tags.js';
import { ExitCode, InstallerError } from '../errors.js';
import type { Pace } from '../wait.js';
import { type Entry, PassingFault, type PhpIpam } from './phpipam.js';

const reservationKind = 'phpipam_address';

/** By the label of the machine's host name. */
export type AddressesByLabel = Record<string, string>;

/** Failures in a row. Each lost race is another install's gain, so several of them are no sign of trouble. */
const mostFailures = 12;

/** A cluster's addresses in phpIPAM. The marker is the owner field: a scan may rewrite the host name. */
export class Reservations {
  constructor(
    private readonly ipam: PhpIpam,
    private readonly infraId: string,
  ) {}

  private readonly isOurs = ({ owner }: Entry): boolean => owner === ownerTag(this.infraId);

  /** The address that each machine has been given. Changes nothing. */
  async held(): Promise<AddressesByLabel> {
    return this.heldAmong(await this.ipam.entries());
  }

  private heldAmong(entries: Entry[]): AddressesByLabel {
    const ours = entries.filter(this.isOurs);
    return Object.fromEntries(ours.reverse().map(({ description, ip }) => [description, ip]));
  }

  /** What `reserve` would give if nobody else took an address first. Changes nothing. */
  async foresee(labels: string[], recorded: AddressesByLabel): Promise<AddressesByLabel> {
    const [cidr, entries] = await Promise.all([this.ipam.cidr(), this.ipam.entries()]);
    const known = { ...this.heldAmong(entries), ...recorded };
    const free = hostsIn(cidr, new Set([...entries.map(({ ip }) => ip), ...Object.values(known)]));
    const next = (): string => {
      const { value } = free.next();
      if (value) return value;
      const lacking = labels.filter((label) => !known[label]).length;
      throw new InstallerError(ExitCode.config, `${this.ipam.place} does not have ${lacking} free addresses`);
    };
    return Object.fromEntries(labels.map((label) => [label, known[label] ?? next()]));
  }

  /**
   * Leaves each machine with exactly one address: the one in `recorded`, if any. Only the server's list is believed,
   * so a run that was killed, or a reply that was lost, reserves nothing twice.
   */
  async reserve(labels: string[], domain: string, recorded: AddressesByLabel, pace: Pace): Promise<AddressesByLabel> {
    const asked = new Map<string, number>();
    for (let failures = 0; ;) {
      const held = await this.settled(labels, recorded);
      const missing = labels.filter((label) => !held[label]);
      if (missing.length === 0) return held;
      try {
        // Those with a recorded address go first, or another might be given it.
        for (const label of missing.toSorted((a, b) => Number(b in recorded) - Number(a in recorded))) {
          const fields = { hostname: `${label}.${domain}`, description: label, owner: ownerTag(this.infraId) };
          await this.ipam.add({ ...fields, ip: recorded[label] });
          failures = 0;
          asked.set(label, (asked.get(label) ?? 0) + 1);
          if (asked.get(label) === mostFailures)
            throw new InstallerError(
              ExitCode.infrastructure,
              `${this.ipam.place} does not keep the address of ${label}`,
            );
        }
      } catch (error) {
        if (!(error instanceof PassingFault) || ++failures === mostFailures) throw error;
        pace.waitingFor(`${this.ipam.place}: ${error.message}`);
        await sleep(pace.interval(backOffMs(failures)), undefined, { signal: pace.signal });
      }
    }
  }

  /** Gives back second addresses, and those that an older entry has too, as servers without a unique key allow. */
  private async settled(labels: string[], recorded: AddressesByLabel): Promise<AddressesByLabel> {
    const entries = await this.ipam.entries();
    const firstWith = (ip: string | undefined): Entry | undefined => entries.find((entry) => entry.ip === ip);
    const isAnothers = ({ ip }: Entry, label: string): boolean =>
      labels.some((other) => other !== label && recorded[other] === ip);
    const held: AddressesByLabel = {};
    for (const label of labels) {
      const inUse = recorded[label];
      const ours = entries.filter((entry) => this.isOurs(entry) && (entry.description === label || entry.ip === inUse));
      const kept = ours.find((entry) =>
        inUse ? entry.ip === inUse : firstWith(entry.ip) === entry && !isAnothers(entry, label),
      );
      if (!kept && firstWith(inUse)) {
        const message = `${this.ipam.place} has given ${inUse}, which is the address of ${label}, to something else`;
        throw new InstallerError(ExitCode.infrastructure, message, {
          next: 'Move that to another address and delete its entry, then run the same command again.',
        });
      }
      for (const entry of ours) if (entry !== kept && !isAnothers(entry, label)) await this.ipam.delete(entry);
      if (kept) held[label] = kept.ip;
    }
    return held;
  }

  async release(label: string): Promise<void> {
    for (const entry of (await this.ipam.entries()).filter(this.isOurs))
      if (entry.description === label) await this.ipam.delete(entry);
  }

  /** The row of the kinds table. `after` is what uses the addresses. */
  kind(after: string[]): Kind {
    const findingOf = (entry: Entry): Finding => ({
      kind: reservationKind,
      id: String(entry.id),
      name: `${entry.ip} (${entry.description})`,
      health: 'ready',
      stage: 'network',
      verdict: 'ours',
      reason: `its owner is ${entry.owner}`,
      after,
      remove: () => this.ipam.delete(entry).then(() => undefined),
    });
    return sweptKind(reservationKind, async () => (await this.ipam.entries()).filter(this.isOurs).map(findingOf));
  }
}
