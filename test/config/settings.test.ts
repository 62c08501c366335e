import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSettings } from '../../src/config/settings.js';

const stages = ['iam', 'network', 'post-bootstrap'];
const read = (text) => parseSettings(Buffer.from(text), 'installer.yaml', { stages });

test('no file, or one with nothing set, gives no settings', () => {
  const none = { tags: [], lifecycles: {}, outputs: {} };
  expect(parseSettings(undefined, 'installer.yaml', { stages })).toEqual(none);
  expect(read('# later\n')).toEqual(none);
  expect(read('tags:\nlifecycles:\n')).toEqual(none);
});

test('reads tags, lifecycles and outputs', () => {
  const text = 'tags: [Env:Prod, env:prod]\nlifecycles: {iam: warn}\noutputs: {iam: a.json, network: [b.json, c.json]}';
  expect(read(text)).toEqual({
    tags: ['env:prod'],
    lifecycles: { iam: 'warn' },
    outputs: { iam: ['a.json'], network: ['b.json', 'c.json'] },
  });
});

test('takes any tag that IBM Cloud takes, in lower case', async () => {
  await fc.assert(
    fc.property(fc.stringMatching(/^\w[\w .:-]{0,126}\w$/), (tag) => {
      expect(read(JSON.stringify({ tags: [tag] })).tags).toEqual([tag.toLowerCase()]);
    }),
    { seed: 1 },
  );
});

test.each([
  ['tags: [a/b]', /:1: tags\[0\]: "a\/b" has a character/],
  [`tags: [${'a'.repeat(129)}]`, /has 129 characters/],
  ['tags: [" Installer.stage:iam"]', /reserved/],
  ['tags:\n  - env: prod', /:2: tags\[0\]: .*no space after the colon/],
  ['tags: {env: prod}', /must be a list/],
  [`tags: [${Array.from({ length: 999 }, (_, n) => `t${n}`)}]`, /at most 998/],
  ['tag: [a]', /Did you mean "tags"/],
  ['colour: red', /use one of tags, lifecycles, outputs/],
  ['outputs: {iam: []}', /outputs.iam: must be a path/],
  ['lifecycles:\n  postbootstrap: sync\n  iam: validat', /:2: .*"post-bootstrap".*:3: .*"validate"/s],
])('refuses bad settings (%#)', (text, expected) => {
  expect(() => read(text)).toThrow(expect.objectContaining({ exitCode: 3, message: expect.stringMatching(expected) }));
});
