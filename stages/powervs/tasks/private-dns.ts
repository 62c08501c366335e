import { isDeepStrictEqual } from 'node:util';
import { ExitCode, InstallerError } from '../../../src/errors.js';
import { parseCrn } from '../../../src/ibm/crn.js';
import { vpcPlace } from '../../../src/ibm/private-vpc.js';
import { type DnsAddition, missingFrom, privateZonesNamed, serveZone } from '../../../src/ibm/private-zone.js';
import type { ClusterState } from '../../../src/state/cluster-state.js';
import { task } from '../declare.js';
import { valueTypes } from '../values.js';

const surveyName = 'private-dns-survey';

export async function notedDnsAdditions(state: ClusterState): Promise<DnsAddition[]> {
  const noted = (await state.record(surveyName))?.outputs?.private_dns_additions;
  return valueTypes.private_dns_additions.safeParse(noted).data ?? [];
}

export const forgetDnsAdditions = (state: ClusterState): Promise<void> => state.forget(surveyName);

/** Recent releases add what is missing while they make the manifests, so this comes before those. */
export const privateDnsSurvey = task({
  name: surveyName,
  description: 'Note whether the private zone still lacks the VPC as a permitted network, and the VPC a resolver',
  always: true,
  inputs: ['resource_group_id'],
  outputs: ['private_dns_additions'],
  async run(_, { ibm, config, state }) {
    const cloud = await ibm();
    const [zones, place] = await Promise.all([privateZonesNamed(cloud, config.baseDomain), vpcPlace(cloud, config)]);
    if (zones.length === 0) {
      throw new InstallerError(ExitCode.config, `DNS Services has no zone ${config.baseDomain}.`, {
        next: 'Create the private zone, or correct baseDomain.',
      });
    }
    // What an earlier run found missing may have been added by that run.
    const earlier = await notedDnsAdditions(state);
    const missing = (await Promise.all(zones.map((zone) => missingFrom(cloud, zone, place)))).flat();
    const news = missing.filter((each) => !earlier.some((other) => isDeepStrictEqual(each, other)));
    return { private_dns_additions: [...earlier, ...news] };
  },
});

/** Not a stack, since openshift-install may have made both, and other clusters may come to rely on them. */
export const privateDns = task({
  name: 'private-dns',
  stage: 'network',
  description: 'Permit the VPC in the private zone, and enable a custom resolver in it for the machines to ask',
  inputs: ['cluster', 'private_dns_additions'],
  outputs: ['resolver_address'],
  async run({ cluster: { infraId, dns }, private_dns_additions: additions }, { ibm, config }, pace) {
    const cloud = await ibm();
    const zone = { instance: parseCrn(dns.instanceCrn).instance, zoneId: dns.zoneId };
    const place = await vpcPlace(cloud, config);
    return { resolver_address: await serveZone(cloud, { infraId, zone, place, additions }, pace) };
  },
});
