import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { provider } from '../../src/sandbox/provider/ibm-cloud/provider.js';
import { Lifecycle } from '../../src/sandbox/provider/lifecycle.js';
import { plan } from '../../src/sandbox/provider/plan.js';
import { ERROR, WARNING } from '../../src/sandbox/provider/protocol.js';
import { conform } from '../../src/sandbox/provider/schema.js';
import { UNKNOWN } from '../../src/sandbox/provider/values.js';

const resourceShapes = provider.shapes.resources;
const diagnose = (type, config) => new Lifecycle(provider, type).validate(config).diagnostics;

test.each([
  ['ibm_is_vpc', { name: 'Demo' }, '"name" must match'],
  ['ibm_is_vpc', { name: 'a'.repeat(64) }, '"name" must be at most 63 bytes long'],
  ['ibm_is_vpc', { tags: ['a/b'] }, '"tags" must match'],
  ['ibm_is_lb', { type: 'internal' }, '"type" must be one of'],
  ['ibm_is_lb', { subnets: [] }, '"subnets" must be at least 1 items long'],
  ['ibm_is_lb', { logging: true }, 'does not implement the argument "logging"'],
  ['ibm_is_lb_listener', { idle_connection_timeout: 49 }, 'must be at least 50'],
  ['ibm_is_lb_listener', { port: 1.5 }, 'must be a whole number'],
  ['ibm_is_lb_pool_member', {}, 'one of target_address, target_id, target_fqdn must be given'],
  ['ibm_is_security_group_rule', { protocol: 'tcp', port_min: 1 }, '"port_min" also requires port_max'],
  ['ibm_is_subnet', { ipv4_cidr_block: '10.0.0.0' }, 'must be in cidr format'],
  ['ibm_is_subnet', { ipv4_cidr_block: '10.0.0.0/24', total_ipv4_address_count: 8 }, 'conflicts with'],
  ['ibm_pi_instance', { pi_network: [{ network_id: 'n', ip_address: '10.0.0.1' }] }, '"pi_network.ip_address"'],
])('%s refuses %j', (type, config, summary) => {
  expect(diagnose(type, config)).toContainEqual(
    expect.objectContaining({ severity: ERROR, summary: expect.stringContaining(summary) }),
  );
});

test('a deprecated argument gives a warning, and unknown values pass', () => {
  expect(diagnose('ibm_is_security_group_rule', { tcp: [{}] })).toContainEqual(
    expect.objectContaining({ severity: WARNING }),
  );
  expect(diagnose('ibm_is_vpc', { name: UNKNOWN, tags: [UNKNOWN] })).toEqual([]);
});

test('a type that is not implemented is refused', () => {
  expect(() => new Lifecycle(provider, 'ibm_is_instance')).toThrow(
    'does not implement the resource type ibm_is_instance',
  );
});

test('a create gets defaults, normalized names and unknown computed values', () => {
  const { state } = plan(resourceShapes.ibm_cis_dns_record, null, { name: 'API.example.com' });
  expect(state).toMatchObject({ name: 'api.example.com', ttl: 1, record_id: UNKNOWN, content: null });
});

test("a machine's new image is ignored, and its new user data replaces it", () => {
  const shape = resourceShapes.ibm_pi_instance;
  const config = { pi_image_id: 'old', pi_user_data: 'old', pi_network: [{ network_id: 'old' }] };
  const prior = conform(shape.block, plan(shape, null, config).state);
  expect(plan(shape, prior, { ...config, pi_image_id: 'new', pi_network: [{ network_id: 'new' }] })).toEqual({
    state: prior,
    replace: [],
  });
  expect(plan(shape, prior, { ...config, pi_user_data: 'new' }).replace).toEqual(['pi_user_data']);
});

test('neither the order nor the case of tags is a change', async () => {
  const shape = resourceShapes.ibm_is_vpc;
  const property = fc.property(fc.uniqueArray(fc.stringMatching(/^[a-z:]{1,8}$/)), (tags) => {
    const prior = conform(shape.block, plan(shape, null, { name: 'demo', tags }).state);
    expect(plan(shape, prior, { name: 'demo', tags: tags.map((tag) => tag.toUpperCase()).reverse() }).state).toBe(
      prior,
    );
    expect(plan(shape, prior, { name: 'demo', tags: [...tags, 'new-tag'] }).state.tags).toContain('new-tag');
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});
