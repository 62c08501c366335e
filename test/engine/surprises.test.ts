import { expect, test } from 'vitest';
import { ignoredChanges, refuseSurprises } from '../../dist/src/engine/stack/surprises.js';

const platform = { isIrreplaceable: (address) => address.startsWith('vpc.'), followsInputs: (type) => type === 'rule' };
const change = (type, action, planned = { zone: 'b' }) => ({
  address: `${type}.a`,
  type,
  action,
  planned,
  arguments: ['zone'],
});
const judge =
  (changes, allowReplace = false, failed = []) =>
  () =>
    refuseSurprises(platform, { changes, failed }, [], allowReplace);

test('a replacement or deletion needs --allow-replace, which does not cover what is irreplaceable', () => {
  expect(judge([change('subnet', 'replace')])).toThrow('subnet.a would be replaced for zone');
  expect(judge([change('subnet', 'remove')])).toThrow('subnet.a would be deleted');
  expect(judge([change('subnet', 'replace'), change('subnet', 'remove')], true)).not.toThrow();
  expect(judge([change('vpc', 'replace')], true)).toThrow('vpc.a would be replaced');
});

test('what failed, what follows its inputs and what follows its parent is no surprise', () => {
  expect(judge([change('vpc', 'replace')], false, ['vpc.a'])).not.toThrow();
  expect(judge([change('rule', 'remove'), change('subnet', 'replace', {}), change('vpc', 'change')])).not.toThrow();
});

test('an ignored argument counts as changed only on a resource that stays', () => {
  const [before, now] = [{ 'image.a': { file: '"old"' } }, { 'image.a': { file: '"new"' } }];
  expect(ignoredChanges(before, now, { changes: [] })).toEqual([
    { address: 'image.a', arguments: ['file: "old" -> "new"'] },
  ]);
  expect(ignoredChanges(before, now, { changes: [change('image', 'add')] })).toEqual([]);
});

test('a change that shows only as a hash is named by its input', () => {
  const ignored = [{ address: 'vm.a', arguments: ['config: sha256:01 -> sha256:02'] }];
  expect(() => refuseSurprises(platform, { changes: [], failed: [] }, ignored, false, ['setup.image'])).toThrow(
    'an input has changed (setup.image)',
  );
});
