import type { StagedRecord } from '../../../src/dns/ownership.js';
import { hostRecords } from '../../../src/dns/records.js';
import type { AddressesByLabel } from '../../../src/ipam/reservations.js';
import type { ClusterState } from '../../../src/state/cluster-state.js';
import { balancerLabel, bootstrapLabel } from './hosts.js';

/** The record stack that makes it, and the label of the name that it is for. */
export type ClusterRecord = StagedRecord & { stack: string; label: string };

/** The A and PTR records for these addresses. The name and the PTR record of the user's balancer are not our affair. */
export function recordsFor(domain: string, addresses: AddressesByLabel, buildsBalancer: boolean): ClusterRecord[] {
  return Object.entries(addresses).flatMap(([label, address]): ClusterRecord[] => {
    const host = (stack: string, stage: string): ClusterRecord[] =>
      hostRecords(`${label}.${domain}`, address).map((record) => ({ ...record, stack, stage, label }));
    if (label === bootstrapLabel) return host('bootstrap-record', 'bootstrap');
    if (label !== balancerLabel) return host('node-records', 'network');
    const entrances = ['api', 'api-int', '*.apps'].map(
      (name): ClusterRecord => ({
        ...{ name: `${name}.${domain}`, type: 'A', value: address },
        ...{ stack: 'cluster-records', stage: 'network', label: name.replace('*.', '') },
      }),
    );
    return [...entrances, ...(buildsBalancer ? host('node-records', 'network') : [])];
  });
}

/** Less the bootstrap machine's, once that is given up. */
export async function stillNeeded(records: ClusterRecord[], state: ClusterState | undefined): Promise<ClusterRecord[]> {
  return (await state?.has('handed-over')) ? records.filter(({ label }) => label !== bootstrapLabel) : records;
}
