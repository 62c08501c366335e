import { expect, test } from 'vitest';
import {
  addressesIn,
  eventually,
  idsOf,
  lose,
  recoversFromLosingEverything,
  resourcesThatWere,
} from '../recovery/support.ts';
import { InstallDir } from '../support/install-dir.ts';
import { fromSnapshot } from '../support/snapshots.ts';

/** Calls the account's API as its owner would, by hand. */
function byHand(dir, service, method, path, { headers, body } = {}) {
  return dir.withSandbox(async ({ endpoints, apiKey }) => {
    const form = new URLSearchParams({ grant_type: 'urn:ibm:params:oauth:grant-type:apikey', apikey: apiKey });
    const login = await fetch(`${endpoints.IBMCLOUD_IAM_API_ENDPOINT}/identity/token`, { method: 'POST', body: form });
    const response = await fetch(endpoints[`IBMCLOUD_${service}_ENDPOINT`] + path, {
      method,
      headers: {
        authorization: `Bearer ${(await login.json()).access_token}`,
        'content-type': 'application/json',
        ...headers,
      },
      body: body && JSON.stringify(body),
    });
    expect(response.ok, await response.text()).toBe(true);
  });
}
const recordOf = (dir, step) => JSON.parse(dir.read(`state/steps/${step}.json`));

function deleteFromWorkspace(dir, collection, id) {
  const [guid, bare] = id.split('/');
  const headers = { crn: recordOf(dir, 'workspace').outputs.workspace_crn };
  return byHand(dir, 'PI_API', 'DELETE', `/pcloud/v1/cloud-instances/${guid}/${collection}/${bare}`, { headers });
}

test('OpenTofu too imports everything, and then has nothing left to change', async () => {
  const dir = await recoversFromLosingEverything(' --engine tofu');
  await dir.ok('plan --stage iam --stage bootstrap --engine tofu');
});

test('an image import that a stopped run left running is waited for and adopted', async () => {
  const dir = await fromSnapshot('foundation');
  await deleteFromWorkspace(dir, 'images', (await idsOf(dir, 'ibm_pi_image'))[0]);
  dir.setFaults({
    latencies: [{ operation: 'image.import', seconds: 'never' }],
    requests: [{ method: 'POST', path: '/cos-images$', status: 500, perform: true }],
  });
  const { stderr } = await dir.expect(4, 'create cluster --stage network --timeout 1s');
  expect(stderr).toMatch(/Timed out .* waiting for ibm_pi_image /);
  expect((await dir.expect(2, 'plan --stage network')).stdout).toContain('a change is under way');

  const run = dir.run('create cluster --stage network --json');
  let said = '';
  run.stdout.on('data', (chunk) => (said += chunk));
  await eventually(() => said).toMatch(/"step-waiting","step":"image","what":"ibm_pi_image /);
  dir.setFaults({ requests: [{ method: 'POST', path: '/cos-images$', status: 403 }] });
  expect(resourcesThatWere('adopted', await run)).toEqual(['ibm_pi_image.rhcos']);
  expect(await idsOf(dir, 'ibm_pi_image')).toEqual([expect.stringContaining(recordOf(dir, 'image').outputs.image_id)]);
});

test("a machine deleted by hand is made again and joins the pools past another client's update, and blocks no destroy", async () => {
  const dir = await fromSnapshot('applied');
  const [bootstrap, master] = await idsOf(dir, 'ibm_pi_instance');
  await deleteFromWorkspace(dir, 'pvm-instances', master);
  const message = "The load balancer with ID 'r006-1' cannot be updated because its status is 'UPDATE_PENDING'.";
  dir.setFaults({
    ageCertificatesHours: 48,
    requests: [{ method: 'POST', path: '/members$', status: 409, message, times: 2 }],
  });
  // With one member gone too, the provider has a member to add whichever address the new machine gets.
  const [balancer, pool, member] = (await idsOf(dir, 'ibm_is_lb_pool_member')).at(-1).split('/');
  await byHand(
    dir,
    'IS_NG_API',
    'DELETE',
    `/load_balancers/${balancer}/pools/${pool}/members/${member}?version=2026-03-24&generation=2`,
  );

  const { stderr } = await dir.ok('create cluster --no-wait');
  expect(stderr).toMatch(/trying again after: .*UPDATE_PENDING/);
  const machines = await idsOf(dir, 'ibm_pi_instance');
  expect(machines).toHaveLength(4);
  expect(machines).not.toContain(master);
  const addresses = ['bootstrap-lease', 'control-plane-leases'].flatMap((step) =>
    Object.values(recordOf(dir, step).outputs).flatMap(Object.values),
  );
  expect((await dir.names('ibm_is_lb_pool_member')).sort()).toEqual(
    addresses.flatMap((address) => [22623, 6443, 6443].map((port) => `${address}:${port}`)).sort(),
  );

  await deleteFromWorkspace(dir, 'pvm-instances', bootstrap);
  await dir.ok('destroy bootstrap --force');
  expect(await dir.names('ibm_is_lb_pool_member')).toHaveLength(9);
  await deleteFromWorkspace(dir, 'pvm-instances', machines[1]);
  await dir.ok('destroy cluster');
  expect(await dir.names('ibm_pi_instance')).toEqual([]);
});

test('a failed balancer ends the run, and the next replaces it even without its state', async () => {
  const dir = await fromSnapshot('foundation');
  dir.setFaults({ fail: [{ kind: 'ibm_is_lb', name: '-int$', times: 1 }] });
  const { stderr } = await dir.expect(4, 'create cluster --stage post-bootstrap');
  expect(stderr).toMatch(/failed/i);
  expect(stderr).not.toContain('trying again');
  const before = await idsOf(dir, 'ibm_is_lb');
  lose(dir, 'stacks/load-balancers');

  await dir.ok('create cluster --stage post-bootstrap');
  expect((await idsOf(dir, 'ibm_is_lb')).map((id, index) => id === before[index])).toEqual([true, false]);
  expect(addressesIn(dir, 'load-balancers')).toHaveLength(10);
  expect(await dir.names('ibm_cis_dns_record')).toHaveLength(2);
});

test('creates that err but succeed leave one of each, and unrecorded API keys go before new ones are minted', async () => {
  const dir = InstallDir.fromFixture();
  const paths = [
    '/serviceids/?$',
    '/policies$',
    '/apikeys$',
    '/resource_instances$',
    '/ssh-keys$',
    '/services/dhcp$',
    '/vpcs$',
    '/connections$',
  ];
  await dir.inventory();
  dir.setFaults({
    requests: [
      ...paths.map((path) => ({ method: 'POST', path, status: 500, perform: true, times: 1 })),
      { method: 'POST', path: '/cos-images$', status: 429, times: 1 },
      { method: 'GET', path: '/jobs/', reset: true, times: 1 },
      { method: 'GET', path: '/subnets/', status: 503, times: 2 },
    ],
  });
  await dir.ok('create cluster --stage iam --stage network --stage security');
  const kindsIn = async (place) => (await place.inventory()).map(({ kind }) => kind);
  expect(await kindsIn(dir)).toEqual(await kindsIn(await fromSnapshot('foundation')));

  const [iamId] = Object.values(recordOf(dir, 'iam').outputs.operator_iam_ids);
  await byHand(dir, 'IAM_API', 'POST', '/v1/apikeys', { body: { name: 'stray', iam_id: iamId } });
  lose(dir, 'steps/operator-keys.json');
  await dir.ok('create cluster --stage iam');
  expect((await idsOf(dir, 'ibm_iam_service_api_key')).sort()).toEqual(
    recordOf(dir, 'operator-keys').outputs.operator_key_ids.sort(),
  );
});

/** As if the stack had last been applied with another value. */
function builtWith(dir, stack, address, name) {
  const record = recordOf(dir, stack);
  record.fixedArguments[address][name] = '"earlier"';
  dir.write(`state/steps/${stack}.json`, JSON.stringify(record));
}

test('a change that Terraform would ignore stops the run, and --allow-replace covers only what may be replaced', async () => {
  const dir = await fromSnapshot('foundation');
  const inventory = await dir.inventory();
  const [image] = await idsOf(dir, 'ibm_pi_image');
  builtWith(dir, 'image', 'ibm_pi_image.rhcos', 'pi_image_bucket_file_name');
  builtWith(dir, 'network', 'ibm_pi_dhcp.machines', 'pi_cidr');
  const stopped = await dir.expect(3, 'create cluster --stage network');
  expect(stopped.stderr).toMatch(
    /ibm_pi_image\.rhcos cannot take this change in place: pi_image_bucket_file_name: "earlier" ->/,
  );
  expect(await dir.inventory()).toEqual(inventory);

  const refused = await dir.expect(3, 'create cluster --stage network --allow-replace');
  expect(refused.stderr).toMatch(/ibm_pi_dhcp\.machines cannot take this change/);
  expect(await idsOf(dir, 'ibm_pi_image')).toEqual([expect.not.stringContaining(image)]);
});

test("a machine's size would be ignored and is refused, while a pointer that was signed again is no change", async () => {
  const dir = await fromSnapshot('booting');
  dir.setFaults({});
  lose(dir, 'steps/upload.json');
  builtWith(dir, 'bootstrap', 'ibm_pi_instance.bootstrap', 'pi_memory');
  const { stderr } = await dir.expect(3, 'create cluster --stage bootstrap --allow-replace');
  expect(stderr).toMatch(/bootstrap cannot take this change in place: pi_memory: "earlier" -> \d+$/m);
  expect(await dir.names('ibm_resource_key')).toHaveLength(1);
});
