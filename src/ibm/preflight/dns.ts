import { refusal } from '../../preflight.js';
import { hasStatus } from '../api/errors.js';
import { parseCrn } from '../crn.js';
import { privateZonesNamed } from '../private-zone.js';
import type { Check, Context } from './check.js';

const plain = (name: string): string => name.toLowerCase().replace(/\.$/, '');

/** The base domain's zone is in the account, and no other cluster has our names in it. */
export const checkDns: Check = async (context) => {
  const { config, planned, ownRecords } = context;
  if (!planned.includes('load-balancers')) return [];
  const names = ['api', 'api-int', '*.apps'].map((host) => `${host}.${config.domain}`);
  const isPublic = config.publish === 'External';
  const found = await (isPublic ? publicRecords : privateRecords)(context, names);
  if (!found) {
    const problem = `no ${isPublic ? 'Cloud Internet' : 'DNS'} Services instance that the API key can see has the zone ${config.baseDomain}`;
    return [refusal('baseDomain', `${problem}. Add the zone, or name another`)];
  }

  const own = found.length ? await ownRecords() : [];
  return found
    .filter(({ name }) => !own.includes(plain(name)))
    .map(({ name, content }) =>
      refusal(
        'metadata.name',
        `the DNS record ${name} exists and points at ${content}. Choose another name, or destroy the cluster that has it`,
      ),
    );
};

/** Nothing if there is no zone. */
async function publicRecords(context: Context, names: string[]) {
  const zone = context.facts?.dns ?? (await findZone(context));
  return zone && (await Promise.all(names.map((name) => context.cloud.cis.records(zone, name)))).flat();
}

async function privateRecords({ cloud, config, facts }: Context, names: string[]) {
  const [zone, ...others] = facts
    ? [{ instance: parseCrn(facts.dns.instanceCrn).instance, zoneId: facts.dns.zoneId }]
    : await privateZonesNamed(cloud, config.baseDomain);
  if (!zone) return undefined;
  // Of several private zones with one name, only the manifests will tell which is the cluster's.
  if (others.length) return [];
  const records = await cloud.privateDns(zone.instance).records(zone.zoneId).list();
  return records.filter(({ name }) => names.includes(plain(name)));
}

async function findZone({ cloud, config }: Context) {
  const instances = (await cloud.resources.instances('internet-svcs')).filter(({ state }) => state === 'active');
  let unreadable: unknown;
  for (const { crn: instanceCrn } of instances) {
    try {
      const zone = (await cloud.cis.zones(instanceCrn)).find(({ name }) => plain(name) === config.baseDomain);
      if (zone) return { instanceCrn, zoneId: zone.id };
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      unreadable = error;
    }
  }
  // The zone may be in the instance that could not be read.
  if (unreadable) throw unreadable;
  return undefined;
}
