import { execa } from 'execa';
import { parse as parseIni } from 'ini';
import { expect, test } from 'vitest';
import { balancerAdditions } from '../../dist/stages/vsphere/balancer/ignition.js';
import { defaultImage } from '../../dist/stages/vsphere/balancer/setup.js';
import { dataUrlOf, identityOf, ignitionFor, roleConfigOf } from '../../dist/stages/vsphere/guestinfo.js';
import { newFolder } from '../support/install-dir.ts';

const host = { name: 'balancer', address: '192.0.2.10' };
const network = {
  ...{ domain: 'lab.example.com', machineNetwork: '192.0.2.0/26', gateway: '192.0.2.1' },
  nameservers: ['192.0.2.53', '198.51.100.53'],
};

/** Ignition exits with 0 after a warning, such as for a key that it does not know. */
const complaintsAbout = async (input) =>
  (await execa('ignition-validate', ['-'], { input, all: true, reject: false })).all ?? 'it did not run';

test.for([[], ['ssh-ed25519 AAAA a', 'ssh-ed25519 AAAA a']].map((sshKeys) => ({ sshKeys })))(
  "Ignition takes the balancer's config and the one that merges it (%#)",
  async ({ sshKeys }) => {
    const role = roleConfigOf(
      balancerAdditions({
        ...{ ...network, sshKeys, address: host.address, image: defaultImage },
        controlPlane: ['192.0.2.12'],
        resolvers: ['192.0.2.53:53'],
        trustBundle: ['a certificate'],
        proxy: { HTTPS_PROXY: 'http://proxy.example.com:3128', NO_PROXY: '.example.com,100%' },
      }),
    );
    expect(await complaintsAbout(role)).toBe('');
    expect(await complaintsAbout(JSON.stringify(ignitionFor(host, network, dataUrlOf(role))))).toBe('');
    expect(await complaintsAbout(role.replace('"overwrite"', '"override"'))).toMatch(/unused key override/i);
  },
);

test.for([{}, { interface: 'ens192' }])(
  'NetworkManager reads the same network from the kernel arguments and from the keyfile, given %j',
  async (nic) => {
    const kernelArguments = identityOf(host, { ...network, ...nic })['guestinfo.afterburn.initrd.network-kargs'];
    const folder = newFolder();
    const folders = ['connections', 'persistent-connections', 'initrd-data', 'sysfs', 'run-config'];
    const options = ['--stdout', ...folders.map((name) => `--${name}-dir=${folder}`)];
    const early = await execa('nm-initrd-generator', [...options, '--', ...kernelArguments.split(' ')]);
    expect(early.stderr).toBe('');
    expect(early.stdout).toContain("*** Hostname 'balancer.lab.example.com' ***");
    const [, profile, ...others] = early.stdout.split(/^\*\*\* Connection .*$/m);
    expect(others).toEqual([]);

    const { files } = ignitionFor(host, { ...network, ...nic }, 'data:,').storage;
    const input = await (await fetch(files.find(({ path }) => path.endsWith('.nmconnection')).contents.source)).text();
    const later = await execa('nmcli', ['--offline', 'connection', 'modify', 'connection.id', 'read'], { input });

    // The library takes a semicolon for the start of a comment.
    for (const { connection, ipv4, ipv6 } of [profile, later.stdout].map((text) =>
      parseIni(text.replaceAll(';', ' ')),
    )) {
      expect(connection['interface-name']).toBe(nic.interface);
      expect(ipv4).toMatchObject({ method: 'manual', dns: '192.0.2.53 198.51.100.53', 'may-fail': false });
      // Later releases write the gateway on a line of its own.
      expect([ipv4.address1, ipv4.gateway ?? []].flat().join()).toBe('192.0.2.10/26,192.0.2.1');
      expect(ipv6.method).toBe('disabled');
    }
  },
);
