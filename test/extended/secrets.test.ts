// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Terraform's templates
import { expect, test } from 'vitest';
import { InstallDir } from '../support/install-dir.ts';
import { contentsOf, decodings, leaks, recordingEngine } from '../support/leaks.ts';

const base64 = (text) => Buffer.from(text).toString('base64');
const hostile = '${file("/nowhere")} %{ if true }x%{ endif } $${y} ${TfToken[TOKEN.1]} #{TfToken[TOKEN.2]}';

test('no secret reaches output, logs, arguments, stacks, plans or states, and text stays text', async () => {
  const planted = { pullSecret: 'pull-secret-marker', ignition: 'bootstrap-ign-marker' };
  const proxyPassword = 'proxy-password-marker';
  const dir = InstallDir.fromFixture('demo', {
    pullSecret: JSON.stringify({ auths: { 'registry.example.com': { auth: base64(`user:${planted.pullSecret}`) } } }),
    proxy: { httpsProxy: `http://user:${proxyPassword}@proxy.example.com:3128`, noProxy: '.appdomain.cloud' },
  });
  dir.write(
    'install-config.yaml',
    dir.read('install-config.yaml').replace(/(?<=sshKey: )(\S+ \S+).*/, (_, key) => `'${key} ${hostile}'`),
  );
  const engine = recordingEngine(dir);
  const printed = [];
  const run = async (exitCode, command) => {
    const env = {
      TF_LOG: 'trace',
      TF_LOG_PATH: dir.file('recorded/terraform.log'),
      DEBUG: '*',
      NODE_DEBUG: 'axios',
    };
    printed.push([
      command,
      (await dir.expect(exitCode, `${command} --log-level debug --engine ${engine}`, { env })).all,
    ]);
  };

  await run(0, 'create manifests');
  dir.write('manifests/marker.yaml', `{apiVersion: v1, kind: ConfigMap, metadata: {name: ${planted.ignition}}}`);
  const apiKey = await dir.withSandbox((sandbox) => sandbox.apiKey);
  dir.setFaults({ requests: [{ path: '/identity/token', status: 400, message: `${apiKey} is wrong` }] });
  await run(4, 'create cluster');
  dir.setFaults({});
  await run(0, 'create ignition-configs');
  const master = JSON.stringify({
    ...JSON.parse(dir.read('master.ign')),
    passwd: { users: [{ name: 'core', gecos: hostile }] },
  });
  dir.write('master.ign', master);
  dir.setFaults({
    requests: [{ method: 'PUT', path: 'bootstrap.ign$', status: 403 }],
    fail: [{ kind: 'ibm_pi_image' }],
  });
  await run(4, 'create cluster --json');
  dir.setFaults({ requests: [{ method: 'POST', path: '/pvm-instances$', status: 403 }] });
  await run(4, 'create cluster --stage network --stage bootstrap');
  dir.setFaults({});
  await run(0, 'create cluster --no-wait');
  await run(0, 'output --json');

  const machines = JSON.parse(dir.read('state/stacks/cluster/terraform.tfstate')).resources;
  expect(decodings(machines[0].instances[0].attributes.pi_user_data).join()).toContain(master);
  const operatorKeys = decodings(dir.read('state/assets/operator-secrets.json'))
    .join('\n')
    .match(/(?<=IBMCLOUD_APIKEY=)[\w-]{40,}/g);
  expect(new Set(operatorKeys).size).toBe(5);
  const account = contentsOf(dir.sandboxDir).join();
  const [signingKey] = account.match(/(?<="secretAccessKey":")\w+/g).slice(-1);
  const secrets = { ...planted, apiKey, signingKey, ...operatorKeys };
  const [signature] = /(?<=X-Amz-Signature=)\w+/.exec(dir.read('state/steps/upload.json'));
  const pointer = { signature, proxyPassword };
  const state = () => contentsOf(dir.file('state')).filter(([path]) => !path.includes('/state/assets/'));

  // The search does find what is there.
  expect(leaks([['it', dir.read('bootstrap.ign')]], planted)).toHaveLength(2);
  expect(leaks(state(), pointer)).not.toEqual([]);
  expect(leaks(state(), secrets)).toEqual([]);

  await run(0, 'destroy bootstrap --force');
  const recorded = contentsOf(dir.file('recorded'));
  expect(recorded.filter(([path]) => path.endsWith('.tfplan')).length).toBeGreaterThan(0);
  expect(leaks(recorded, secrets)).toEqual([]);
  const open = recorded.filter(([path]) => /(arguments|main\.tf\.json|\.log)$/.test(path));
  const logs = [['installer.log', dir.read('installer.log')], ...contentsOf(dir.file('timelines'))];
  expect(leaks([...printed, ...logs, ...open, ...state()], { ...secrets, ...pointer })).toEqual([]);
});

test('a template in a tag, a name or an output is refused', async () => {
  const dir = InstallDir.fromFixture();
  dir.write('installer.yaml', JSON.stringify({ tags: [hostile] }));
  expect((await dir.expect(3, 'validate --offline')).stderr).toContain('a character that IBM Cloud refuses');
  dir.write('installer.yaml', '');

  await dir.ok('create manifests');
  const outputs = {
    public_api_group_id: { value: '${var.x}' },
    private_api_group_id: { value: '#{TfToken[TOKEN.1]}' },
  };
  dir.write('outputs.json', JSON.stringify(outputs));
  const given = await dir.expect(
    3,
    `create cluster --stage security --lifecycle network=ignore --outputs security=${dir.file('outputs.json')}`,
  );
  expect(given.stderr.match(/_api_group_id: must be a name, ID or CRN/g)).toHaveLength(2);

  const path = 'openshift/99_openshift-cluster-api_master-machines-0.yaml';
  dir.write(
    path,
    dir.read(path).replace('-master-0', () => '-${1+1}'),
  );
  expect((await dir.expect(3, 'create cluster')).stderr).toContain('must consist of letters');
});
