import { expect, test } from 'vitest';
import { addVm } from '../../src/sandbox/vsphere/builders.js';
import { label } from '../../src/sandbox/vsphere/tags.js';
import { addVolume, infraId, openBench } from '../vsphere/bench.ts';

test("a sweep pages through a crowded vCenter, and makes no call for a stranger's machine or tag", async () => {
  const { tables, idAt, network, own, sweep, calls } = await openBench();
  const crowd = 1500;
  const parentId = idAt('/DC/vm');
  for (let index = 0; index < crowd; index++) {
    label(tables, addVm(tables, { name: `R&D <${index}>`, parentId }).id, 'theirs', `tag-${index}`);
  }
  const { machine } = network();
  own(machine('master-0'), 'cluster');
  machine('master-1');
  const volumes = 110;
  for (let index = 0; index < volumes; index++) addVolume(tables, `pvc-${index}`, infraId);

  expect((await sweep()).left).toEqual([]);
  expect([tables.vms.all().length, tables.tags.all().length, tables.cnsVolumes.all().length]).toEqual([
    crowd + 1,
    crowd,
    0,
  ]);
  const made = calls();
  expect(made).toContain('/sdk/ContinueRetrievePropertiesEx');
  expect(made.filter((path) => /tagging\/tag\/id:[^/]+$/.test(path)).length).toBeLessThan(10);
  expect(made.length).toBeLessThan(crowd);
});
