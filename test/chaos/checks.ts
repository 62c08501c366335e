import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { connectKube } from '../../dist/src/openshift/kube.js';

/** How many resources of each kind the account holds. */
export async function census({ sandbox }) {
  const counts = {};
  for (const { kind } of await sandbox.inventory()) counts[kind] = (counts[kind] ?? 0) + 1;
  return counts;
}

/** Nothing was made twice, the bootstrap machine is gone, and the cluster answers through its balancer. */
export async function checkCluster(rig, before) {
  const { machineKind, uniquelyNamed, nodesOf } = rig.platform;
  const inventory = (await rig.sandbox.inventory()).filter(({ id }) => !before.some((old) => old.id === id));
  const names = (kind) => inventory.filter((each) => each.kind === kind).map(({ name }) => name);
  for (const kind of uniquelyNamed)
    assert.deepEqual(names(kind), [...new Set(names(kind))], `two of ${kind} have one name`);
  assert.deepEqual(
    names(machineKind).filter((name) => name.includes('-bootstrap')),
    [],
  );

  const kube = connectKube(readFileSync(rig.file('auth/kubeconfig'), 'utf8'), { HTTPS_PROXY: rig.sandbox.proxyUrl });
  const holds = ({ status }, type) => status.conditions.some((each) => each.type === type && each.status === 'True');
  try {
    const version = await kube.get('/apis/config.openshift.io/v1/clusterversions/version', z.unknown());
    assert.ok(holds(version, 'Available'), 'the cluster is not available');
    const { items: nodes } = await kube.get('/api/v1/nodes', z.unknown());
    assert.deepEqual(
      nodes
        .filter((node) => holds(node, 'Ready'))
        .map((node) => node.metadata.name)
        .sort(),
      nodesOf(names(machineKind)).sort(),
    );
  } finally {
    await kube.close();
  }
}

export function checkNoLocks(rig) {
  assert.deepEqual(
    rig.list('state/locks').filter((name) => name.endsWith('.json')),
    [],
    'locks are left',
  );
}

export function checkNoScratch({ folder }) {
  assert.deepEqual(
    readdirSync(join(folder, 'tmp')).filter((name) => name.startsWith('installer-')),
    [],
    'scratch folders are left',
  );
}
