import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { pointerTo } from '../../src/openshift/ignition.js';
import { parseIgnition } from '../../src/sandbox/cluster/ignition.js';
import {
  hasOperatorSecrets,
  operatorSecret,
  withOperatorSecrets,
} from '../../stages/powervs/assets/operator-secrets.js';

test('the pointer repeats no entry, which Ignition would refuse', () => {
  const proxy = { httpsProxy: 'http://proxy.example.com', noProxy: 'a.example.com,b.example.com,a.example.com' };
  const pointer = pointerTo('https://example.com/a', 'sha512-00', { proxy, additionalTrustBundle: ['x', 'y', 'x'] });
  const { ignition } = parseIgnition(pointer, 'it');
  expect(ignition.proxy.noProxy).toEqual(['a.example.com', 'b.example.com']);
  expect(ignition.security.tls.certificateAuthorities).toHaveLength(2);
  expect(() => parseIgnition(pointer.replace('b.example', 'a.example'), 'it')).toThrow(/noProxy: duplicate/);
});

test.each([
  [undefined, ['image-registry', 'csi-drivers']],
  [{ baselineCapabilitySet: 'v4.14' }, ['image-registry', 'csi-drivers']],
  [{ baselineCapabilitySet: 'v4.13' }, ['csi-drivers']],
  [{ baselineCapabilitySet: 'None', additionalEnabledCapabilities: ['ImageRegistry'] }, ['image-registry']],
  [{ baselineCapabilitySet: 'None', additionalEnabledCapabilities: null }, []],
])('with the capabilities %j, the optional secrets are %j', (capabilities, expected) => {
  const manifests = new Map([['manifests/cvo-overrides.yaml', Buffer.from(stringify({ spec: { capabilities } }))]]);
  const operators = ['cloud-controller', 'machine-api', 'ingress', 'image-registry', 'storage'];
  const complete = withOperatorSecrets(manifests, new Map(operators.map((each) => operatorSecret(each, 'key'))));
  expect([...complete.keys()].join().match(/image-registry|csi-drivers/g) ?? []).toEqual(expected);
  expect([manifests, complete].map(hasOperatorSecrets)).toEqual([false, true]);
});
