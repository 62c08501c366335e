import { addressOf, type Evidence } from '../../../stages/powervs/gather/evidence.js';
import type { Status } from '../../engine/status.js';
import { table } from './table.js';

function section(heading: string, rows: string[][] | undefined): string[] {
  const lines = rows ? (rows.length ? table(rows) : ['none']) : ['unknown'];
  return [heading, ...lines.map((line) => `  ${line}`), ''];
}

export function evidenceLines({ stages }: Status, evidence: Evidence): string[] {
  const { machines, leases, balancers, records, connections, unreadable } = evidence;
  const members = balancers?.flatMap(({ name, pools }) =>
    pools.flatMap((pool) =>
      pool.members.map(({ address, port, health = '' }) => [name, pool.name, `${address}:${port}`, health]),
    ),
  );
  return [
    ...section(
      'Stages',
      stages.map(({ name, status }) => [name, status]),
    ),
    ...section(
      'Machines',
      machines?.map(({ name, status, fault = '' }) => [name, status, addressOf(evidence, name) ?? 'no lease', fault]),
    ),
    ...section(
      'Leases',
      leases?.map(({ address, mac }) => [address, mac]),
    ),
    ...section(
      'Load balancers',
      balancers?.map(({ name, status, listeners }) => [name, status, listeners.map(({ port }) => port).join(', ')]),
    ),
    ...section('Pool health', members),
    ...section(
      'DNS records',
      records?.map(({ name, content }) => [name, content]),
    ),
    ...section(
      'Transit connections',
      connections?.map(({ gateway, network, status }) => [gateway, network, status]),
    ),
    ...(unreadable.length
      ? section(
          'Could not read',
          unreadable.map((problem) => [problem]),
        )
      : []),
  ];
}
