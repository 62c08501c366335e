import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import Search from '@ibm-cloud/platform-services/global-search/v2.js';
import Tagging from '@ibm-cloud/platform-services/global-tagging/v1.js';
import Identity from '@ibm-cloud/platform-services/iam-identity/v1.js';
import Policies from '@ibm-cloud/platform-services/iam-policy-management/v1.js';
import Controller from '@ibm-cloud/platform-services/resource-controller/v2.js';
import Cos from 'ibm-cos-sdk';
import { expect, test, vi } from 'vitest';
import { compileQuery } from '../../src/sandbox/cloud/platform/lucene.js';
import { ok, openCloud, plans, refused } from './cloud-fixture.ts';

test('a wrong key cannot log in, and a token lasts an hour', async () => {
  const { login, vpc } = await openCloud();
  await expect(login('wrong')).rejects.toMatchObject({ status: 400 });
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_601_000 });
  await refused(vpc('GET', '/vpcs'), 401, 'expired');
});

test('a service ID may do what its policies allow, in their resource group', async () => {
  const { account, sdk, login, group, iam } = await openCloud();
  const identity = new Identity(sdk('IAM_API'));
  const before = account.inventory();
  const { id, iam_id } = (await identity.createServiceId({ accountId: account.id, name: 'operator' })).result;
  const operator = await login((await identity.createApiKey({ name: 'key', iamId: iam_id })).result.apikey);
  await refused(operator.vpc('GET', '/vpcs'), 403, 'needs one of the roles');
  const grant = (role) =>
    new Policies(sdk('IAM_API')).createPolicy({
      type: 'access',
      subjects: [{ attributes: [{ name: 'iam_id', value: iam_id }] }],
      roles: [{ role_id: `crn:v1:bluemix:public:iam::::${role}` }],
      resources: [
        {
          attributes: Object.entries({ accountId: account.id, serviceName: 'is', resourceGroupId: group }).map(
            ([name, value]) => ({ name, value }),
          ),
        },
      ],
    });
  await expect(grant('serviceRole:Editor')).rejects.toMatchObject({ status: 400 });
  const policy = `/v2/policies/${(await grant('role:Editor')).result.id}`;
  expect((await ok(iam('GET', policy))).control.grant.roles).toEqual([
    { role_id: 'crn:v1:bluemix:public:iam::::role:Editor' },
  ]);
  await refused(operator.iam('GET', policy), 403, 'iam-identity');
  await refused(operator.iam('POST', '/v1/policies', {}), 403, 'iam-identity');
  await expect(grant('role:Viewer')).rejects.toMatchObject({ status: 409 });
  await ok(operator.vpc('GET', '/vpcs'));
  await refused(operator.vpc('POST', '/vpcs', { name: 'a' }), 403, 'Editor');
  const made = await ok(operator.vpc('POST', '/vpcs', { name: 'a', resource_group: { id: group } }));
  await ok(operator.vpc('DELETE', `/vpcs/${made.id}`));
  await refused(operator.iam('DELETE', `/v1/serviceids/${id}`), 403, 'Administrator');
  await identity.deleteServiceId({ id });
  expect(account.inventory()).toEqual(before);
});

test("IBM's SDKs page through service IDs and instances", async () => {
  const { account, sdk, instance } = await openCloud();
  const identity = new Identity(sdk('IAM_API'));
  for (let n = 0; n < 21; n++) await identity.createServiceId({ accountId: account.id, name: `id-${n}` });
  const { serviceids, next } = (await identity.listServiceIds({ accountId: account.id })).result;
  const pagetoken = new URL(next).searchParams.get('pagetoken');
  const last = (await identity.listServiceIds({ accountId: account.id, pagetoken })).result;
  expect([serviceids.length, last.serviceids.length, last.next]).toEqual([20, 1, undefined]);
  for (const name of 'abcde') await instance('cos', name);
  const pager = new Controller.ResourceInstancesPager(new Controller(sdk('RESOURCE_CONTROLLER_API')), {
    limit: 2,
    resourcePlanId: plans.cos,
  });
  expect((await pager.getAll()).map(({ name }) => name).sort()).toEqual([...'abcde']);
});

test('a failed instance is listed only on request, and a deleted one waits for reclamation', async () => {
  const { controller, instance, faults } = await openCloud();
  faults({ fail: [{ kind: 'ibm_resource_instance', name: '^power$', times: 1 }], compositeWorkspaces: true });
  await instance('power');
  const listed = async (filter) =>
    (await ok(controller('GET', `/v2/resource_instances?name=power${filter}`))).resources;
  expect(await listed('')).toEqual([]);
  expect(await listed('&state=failed')).toMatchObject([{ type: 'composite_instance' }]);

  const { guid, crn } = await instance('cos');
  const path = `/v2/resource_instances/${encodeURIComponent(crn)}`;
  await ok(controller('POST', '/v2/resource_keys', { name: 'key', source: guid }));
  await refused(controller('DELETE', path), 400, 'resource keys');
  await ok(controller('DELETE', `${path}?recursive=true`));
  await refused(controller('DELETE', path), 410, 'gone');
  const [reclamation] = (await ok(controller('GET', `/v1/reclamations?resource_instance_id=${guid}`))).resources;
  await ok(controller('POST', `/v1/reclamations/${reclamation.id}/actions/reclaim`));
  expect((await ok(controller('GET', path))).state).toBe('removed');
});

test('tags are checked and folded, can fail silently, and reach search late', async () => {
  const { sdk, instance, faults, hold } = await openCloud();
  const { crn } = await instance('cos');
  const attach = async (tag) =>
    (await new Tagging(sdk('GT_API')).attachTag({ resources: [{ resource_id: crn }], tagNames: [tag] })).result;
  const search = async () =>
    (await new Search(sdk('GS_API')).search({ query: 'tags:"owner:a"', fields: ['tags'] })).result.items;
  await expect(attach('kubernetes.io/cluster')).rejects.toMatchObject({ status: 400 });
  faults({ dropTags: [{ times: 1 }] });
  expect((await attach('owner:a')).results).toMatchObject([{ is_error: true }]);
  hold('search.index');
  await attach('Owner:A');
  expect(await search()).toEqual([]);
  faults({});
  expect(await search()).toEqual([{ crn, tags: ['owner:a'] }]);

  const tagging = new Tagging(sdk('GT_API'));
  await tagging.detachTag({ resources: [{ resource_id: crn }], tagNames: ['owner:a'] });
  expect((await tagging.listTags()).result.items).toEqual([{ name: 'owner:a' }]);
  expect((await tagging.listTags({ attachedOnly: true })).result.items).toEqual([]);
});

test.each([
  ['tags:"owner:demo"', true],
  ['tags:"owner:dem"', false],
  ['tags:"owner:*"', false],
  ['tags:owner\\:*', true],
  ['name:x AND tags:none OR name:net', true],
  ['name:x AND (tags:none OR name:net)', false],
  ['name:(x OR net) AND NOT tags:none', true],
  ['NOT name:net', false],
  ['*', true],
])('the query %s matches: %s', (query, expected) => {
  expect(compileQuery(query, ['name', 'tags'])({ name: 'net', tags: ['owner:demo'] })).toBe(expected);
});

test('CIS qualifies names and refuses a second CNAME', async () => {
  const { client, account } = await openCloud();
  const cis = client('CIS_API', { prefix: `/v1/${encodeURIComponent(account.tables.instances.all()[0].crn)}/zones` });
  const records = `/${(await ok(cis('GET', '?page=1&per_page=1000'))).result[0].id}/dns_records`;
  const record = { name: '*.apps.demo', type: 'CNAME', content: 'lb.example.net', ttl: 60 };
  const { id } = (await ok(cis('POST', records, record))).result;
  await ok(cis('PUT', `${records}/${id}`, record));
  await refused(cis('POST', records, record), 400, 'already exists');
  expect((await ok(cis('GET', `${records}?name=*.apps.demo.example.com`))).result).toMatchObject([{ id }]);
});

test("a URL presigned by IBM's SDK needs its host, its time, its key and the key's role", async () => {
  const { account, endpoints, instance, controller, faults } = await openCloud();
  const { guid } = await instance('cos');
  const s3 = new Cos.S3({
    endpoint: endpoints.IBMCLOUD_COS_ENDPOINT,
    ibmAuthEndpoint: `${endpoints.IBMCLOUD_IAM_API_ENDPOINT}/identity/token`,
    apiKeyId: account.apiKey,
    serviceInstanceId: guid,
    s3ForcePathStyle: true,
  });
  const object = { Bucket: 'boot', Key: 'a b/boot+strap.ign' };
  await s3
    .createBucket({ Bucket: 'boot', CreateBucketConfiguration: { LocationConstraint: 'us-south-smart' } })
    .promise();
  await s3.putObject({ ...object, Body: 'config' }).promise();
  expect((await s3.headObject(object).promise()).ContentLength).toBe(6);
  expect((await s3.listBuckets().promise()).Buckets).toMatchObject([{ Name: 'boot' }]);
  expect((await s3.listObjectsV2({ Bucket: 'boot' }).promise()).Contents).toMatchObject([{ Key: object.Key }]);

  const host = 's3.direct.us-south.cloud-object-storage.appdomain.cloud';
  async function sign(role) {
    const key = await ok(
      controller('POST', '/v2/resource_keys', { name: 'key', source: guid, role, parameters: { HMAC: true } }),
    );
    const { access_key_id: accessKeyId, secret_access_key: secretAccessKey } = key.credentials.cos_hmac_keys;
    const signer = new Cos.S3({
      endpoint: host,
      region: 'us-south',
      accessKeyId,
      secretAccessKey,
      signatureVersion: 'v4',
      s3ForcePathStyle: true,
    });
    const { pathname, search } = new URL(signer.getSignedUrl('getObject', { ...object, Expires: 3600 }));
    return { key, url: endpoints.IBMCLOUD_COS_ENDPOINT + pathname + search };
  }
  const download = (url, headers = { host }) =>
    new Promise((resolve) => get(url, { headers }, (reply) => resolve(text(reply))));
  const { key, url } = await sign('Object Reader');
  expect(await download(url)).toBe('config');
  expect(await download(url, {})).toContain('SignatureDoesNotMatch');
  expect(await download((await sign('Object Writer')).url)).toContain('AccessDenied');
  faults({ ageUrlsHours: 2 });
  expect(await download(url)).toContain('expired');
  await ok(controller('DELETE', `/v2/resource_keys/${key.guid}`));
  expect(await download(url)).toContain('InvalidAccessKeyId');

  await expect(s3.deleteBucket({ Bucket: 'boot' }).promise()).rejects.toMatchObject({ code: 'BucketNotEmpty' });
  await s3.deleteObjects({ Bucket: 'boot', Delete: { Objects: [{ Key: object.Key }] } }).promise();
  await s3.deleteBucket({ Bucket: 'boot' }).promise();
  await expect(s3.headBucket({ Bucket: 'boot' }).promise()).rejects.toMatchObject({ statusCode: 404 });
});
