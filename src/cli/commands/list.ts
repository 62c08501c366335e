import prettyMs from 'pretty-ms';
import type { Invocation } from '../invocation.js';
import { accountOf, platformAtHand, startRun } from '../open-account.js';
import { openState } from '../open-state.js';
import { driverOf } from '../platform.js';
import { table } from '../render/table.js';

export async function listClustersCommand(invocation: Invocation): Promise<void> {
  const state = await openState(invocation, { writes: false });
  const driver = await driverOf(invocation.options, state.store, () => platformAtHand(invocation, state));
  const clusters = await accountOf(driver, await startRun(invocation, state), state).listClusters();
  const rows = clusters.map(({ infraId, createdAt, resources }) => {
    const count = (kind: string): number => resources.filter((resource) => resource.kind === kind).length;
    const kinds = [...new Set(resources.map(({ kind }) => kind))].map((kind) => `${count(kind)} ${kind}`);
    return [
      infraId,
      createdAt ? prettyMs(Date.now() - Date.parse(createdAt), { compact: true }) : 'unknown',
      kinds.join(', '),
    ];
  });
  invocation.reporter.result(
    clusters,
    rows.length
      ? table([['INFRA ID', 'AGE', 'RESOURCES'], ...rows])
      : ['The account has no cluster that this installer built.'],
  );
}
