import { setMaxListeners } from 'node:events';
import { onTestFinished } from 'vitest';
import { Lifecycle } from '../../src/sandbox/provider/lifecycle.js';
import { ERROR } from '../../src/sandbox/provider/protocol.js';
import { providers } from '../../src/sandbox/provider/providers.js';
import { unpack } from '../../src/sandbox/provider/values.js';
import { openSite, usualSite } from './site-fixture.ts';

export async function startSiteBench() {
  const site = await openSite();
  const stopper = new AbortController();
  setMaxListeners(0, stopper.signal);
  onTestFinished(async () => {
    stopper.abort();
    await site.close();
  });
  const { vcenter } = usualSite;
  const env = {
    ...site.env,
    ...{ VSPHERE_SERVER: vcenter.host, VSPHERE_USER: vcenter.user, VSPHERE_PASSWORD: vcenter.password },
    ...{ DNS_UPDATE_SERVER: '127.0.0.1', DNS_UPDATE_PORT: String(site.dnsPort) },
    ...{ DNS_UPDATE_KEYNAME: 'installer.', DNS_UPDATE_KEYALGORITHM: 'hmac-sha256' },
  };
  const usual = {
    vsphere: { vsphere_server: vcenter.host, user: vcenter.user, password: vcenter.password, api_timeout: 5 },
    dns: {
      ...{ server: '127.0.0.1', port: site.dnsPort, retries: 3 },
      ...{ key_name: 'installer.', key_algorithm: 'hmac-sha256', key_secret: site.env.DNS_UPDATE_KEYSECRET },
    },
  };

  /** Makes Terraform's calls for one resource type, without Terraform. */
  async function drive(type, settings = {}) {
    const [name] = type.split('_');
    const { provider } = await providers[name].load();
    const surroundings = { env, speed: () => site.account.speed };
    const session = await provider.configure(surroundings, { ...usual[name], ...settings }, stopper.signal);
    const lifecycle = new Lifecycle(provider, type);
    const read = async (state) => unpack((await lifecycle.read(session, state)).state);
    async function plan(prior, config) {
      const [invalid] = config ? lifecycle.validate(config).diagnostics.filter((it) => it.severity === ERROR) : [];
      if (invalid) throw new Error(invalid.summary);
      const { state, replace = [] } = await lifecycle.plan(session, prior, config);
      return { state: unpack(state), replace: replace.map(({ steps }) => steps[0].name) };
    }
    async function apply(prior, config) {
      const { state, diagnostics } = await lifecycle.apply(session, prior, (await plan(prior, config)).state);
      return { state: unpack(state), error: diagnostics?.[0].summary };
    }
    async function create(config) {
      const { state, error } = await apply(null, config);
      if (error) throw new Error(error);
      return state;
    }
    const adopt = async (id) => read(unpack((await lifecycle.import(session, id)).imported[0].state));
    return { plan, apply, create, read, adopt };
  }

  const template = site.tables.vms.find({ name: 'rhcos' });
  const machine = {
    name: 'node',
    resource_pool_id: site.idAt('/DC/host/Cluster/Resources'),
    datastore_id: site.idAt('/DC/datastore/Store'),
    guest_id: template.guestId,
    firmware: 'efi',
    clone: [{ template_uuid: template.uuid }],
    disk: [{ label: 'Hard disk 1', size: 120 }],
    network_interface: [{ network_id: site.idAt('/DC/network/VM Network') }],
    extra_config: { 'guestinfo.hostname': ' <a & "b"> ' },
    wait_for_guest_net_timeout: 0,
  };
  return { ...site, env, drive, template, machine, vm: (name = 'node') => site.tables.vms.find({ name }) };
}
