import type { Instance, Row, Rows } from '../../account/model.js';
import { type Change, put, remove, type Tables } from '../../account/operations.js';

const removeAll = (table: keyof Rows, rows: Row[]): Change[] => rows.map(({ id }) => remove(table, id));

/** What goes with a service instance. */
export function contentsOf(tables: Tables, { id: instanceId }: Instance): Change[] {
  const inWorkspace = ['machines', 'volumes', 'dhcpServers', 'networks', 'images', 'jobs'] as const;
  return [
    ...removeAll('resourceKeys', tables.resourceKeys.where({ instanceId })),
    ...removeAll('sshKeys', tables.sshKeys.where({ workspaceId: instanceId, visibility: 'workspace' })),
    ...inWorkspace.flatMap((name) => removeAll(name, tables[name].where({ workspaceId: instanceId }))),
    ...tables.networks
      .where({ workspaceId: instanceId })
      .flatMap(({ id: networkId }) => [
        ...removeAll('ports', tables.ports.where({ networkId })),
        ...removeAll('leases', tables.leases.where({ networkId })),
      ]),
    ...tables.buckets
      .where({ instanceId })
      .flatMap(({ id }) => [
        ...removeAll('objects', tables.objects.where({ bucket: id })),
        remove('buckets', id),
        put('lockedBucketNames', { id, instanceId }),
      ]),
    ...tables.dnsZones
      .where({ instanceId })
      .flatMap(({ id }) => [
        ...removeAll('dnsRecords', tables.dnsRecords.where({ zoneId: id })),
        ...removeAll('permittedNetworks', tables.permittedNetworks.where({ zoneId: id })),
        remove('dnsZones', id),
      ]),
    ...removeAll('resolvers', tables.resolvers.where({ instanceId })),
  ];
}
