import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isPassingFault } from '../../dist/src/ibm/provider.js';
import { refusal } from '../../dist/src/sandbox/provider/ibm-cloud/wording.js';
import { silence } from '../../dist/src/sandbox/provider/wording.js';

const post = '[POST /pcloud/v1/cloud-instances/{cloud_instance_id}/pvm-instances]';
const power = (status, name, description) =>
  `failed to Create PVM Instance :${post}[${status}] pcloudPvminstancesPost${name} ${JSON.stringify({ description })}`;
const folded = (...lines) => `---\nid: terraform-5031a403\nsummary: '${lines.join('\n  ')}'\nseverity: error\n---`;
const busy = (status) =>
  folded(
    "CreateLoadBalancerPoolMemberWithContext failed: The load balancer with ID ''r006-1''",
    'cannot be updated because its',
    `status is ''${status}''.`,
  );
const withResponse = (status, message) =>
  `[ERROR] Create Transit Gateway connection err ${message}\n{\n    "StatusCode": ${status},\n    "Headers": {}\n}`;

const passing = [
  'error: Rate Limited. Please try again later',
  power(500, 'InternalServerError', 'an error has occurred; please try again'),
  power(504, 'GatewayTimeout', ''),
  `error: ${post} pcloud.pvminstances.post (status 503): {} The server has encountered an unexpected error and is unable to fulfill the request`,
  'failed to Get PVM Instance 1 :Get "https://dal.power-iaas.cloud.ibm.com/pcloud/v1": EOF',
  'Post "https://iam.cloud.ibm.com/identity/token": read tcp 10.0.0.2:40312->10.0.0.1:443: read: connection reset by peer',
  'Get "https://dal.power-iaas.cloud.ibm.com/pcloud/v1": context deadline exceeded',
  folded('CreateVPCWithContext failed: Service', 'Unavailable'),
  busy('UPDATE_PENDING'),
  withResponse(502, 'upstream error'),
  withResponse(429, 'The quota of requests is used up'),
  'InternalError: We encountered a problem\n\tstatus code: 500, request id: 1',
];
const lasting = [
  power(403, 'Forbidden', 'access denied'),
  power(400, 'BadRequest', 'invalid name'),
  power(500, 'InternalServerError', 'There is insufficient capacity in the system pool'),
  folded('CreateVPCWithContext failed: Creating a new VPC will put the user over', 'quota.'),
  busy('FAILED'),
  "timeout while waiting for state to become 'active' (last state: 'update_pending', timeout: 45m0s)",
  withResponse(403, 'no access'),
  'failed to create the lpar: No valid host was found',
];

test.each(passing)('passes: %s', (text) => expect(isPassingFault(text)).toBe(true));
test.each(lasting)('lasts: %s', (text) => expect(isPassingFault(text)).toBe(false));

test('no ID or name changes the verdict', async () => {
  const part = fc.constantFrom('401', '403', '429', '500', '503', 'quota', 'capacity', 'eof', 'forbidden', 'r006');
  const name = fc
    .tuple(fc.array(part, { minLength: 2, maxLength: 4 }), fc.constantFrom('-', '.'))
    .map(([parts, joint]) => parts.join(joint));
  const property = fc.property(name, fc.constantFrom(...passing, ...lasting), (id, text) => {
    expect(isPassingFault(`ibm_is_lb_pool_member.api["${id}"]: (${id}) ${id}: ${text}`)).toBe(passing.includes(text));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("the sandbox's provider says no more than the real one", () => {
  const sent = (service) => ({ service, method: 'POST', path: '/things?version=1' });
  const body = JSON.stringify({ errors: [{ code: 'over_quota', message: 'No room' }] });
  expect(refusal(sent('PI_API'), 429, '{}')).toBe(passing[0]);
  expect(refusal(sent('PI_API'), 503, '{}')).toMatch(/^error: \[POST \/things\] \(status 503\): \{\} The server has/);
  expect(refusal(sent('PI_API'), 403, '{"description":"no"}')).toBe('[POST /things][403] {"description":"no"}');
  expect(refusal(sent('IS_NG_API'), 400, body)).toBe('POST /things failed: No room');
  expect(silence('POST', 'http://127.0.0.1/things', { code: 'UND_ERR_SOCKET' })).toBe(
    'Post "http://127.0.0.1/things": EOF',
  );
});
