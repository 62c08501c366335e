import { expect, test } from 'vitest';
import { Look } from '../../src/engine/look.js';
import { powerVsKinds } from '../../src/ibm/kinds/index.js';
import { addInstance } from '../../src/sandbox/account/builders.js';
import { names, openBench } from './bench.ts';
import { buildCluster } from './builder.ts';

test("other people's storage costs a look its pages, and a poll nothing", async () => {
  const bench = await openBench();
  const { scope } = await buildCluster(bench, 'demo-x7k2p');
  async function cost() {
    const kind = powerVsKinds(bench.cloud, scope).find(({ type }) => type === 'ibm_resource_instance');
    const [look, start] = [new Look(), bench.calls()];
    const found = names(await kind.find(look));
    const looked = bench.calls();
    expect(names(await kind.find(look.next({ isPoll: true })))).toEqual(found);
    return { look: looked - start, poll: bench.calls() - looked };
  }
  await cost();
  const small = await cost();
  const place = { service: 'cloud-object-storage', location: 'global', resourceGroupId: bench.groups.main };
  for (let index = 0; index < 500; index++)
    addInstance(bench.account.tables, { ...place, name: `foreign-${index}`, state: 'active' });
  const large = await cost();
  expect(large.poll).toBe(small.poll);
  expect(large.look).toBeLessThan(small.look + 15);
});
