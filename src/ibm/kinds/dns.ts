import type { Look } from '../../engine/look.js';
import { inTheWay } from '../../engine/ownership.js';
import type { DnsRecord } from '../api/cis.js';
import { parseCrn } from '../crn.js';
import { type Account, emptyIfShut } from './account.js';
import type { Balancers } from './balancers.js';
import { type DnsService, dnsServices, type Zone } from './dns-services.js';
import type { Cluster } from './ownership.js';
import { findings, flatMapAll, isAnothers, type Judged, type Row, resource } from './row.js';

const plain = (name: string): string => name.toLowerCase().replace(/\.$/, '');

export const dnsRows = (cluster: Cluster, account: Account, balancers: Balancers): Row[] =>
  Object.values(dnsServices(cluster.cloud)).map((service) => recordRow(cluster, account, balancers, service));

/** A record's name has no infrastructure ID, and a newer cluster may have taken it: only its target shows whose it is. */
function recordRow(cluster: Cluster, account: Account, balancers: Balancers, service: DnsService): Row {
  const { dns, domain } = cluster.scope;

  function describe(zone: Zone, record: DnsRecord) {
    const name = plain(record.name);
    const wildcard = name.startsWith('*.');
    const [, rest] = /^(?:api|api-int|\*\.[^.]+)\.(.+)$/.exec(name) ?? [];
    return {
      kind: service.type,
      id: service.idOf(zone, record.id),
      name,
      health: 'ready' as const,
      ...(wildcard
        ? { stage: 'cluster', role: 'ingress record', after: ['control plane'] }
        : { stage: 'post-bootstrap', role: 'api record' }),
      named: rest !== undefined && (!domain || rest === domain),
      target: plain(record.content),
      delete: () => service.delete(zone, record.id),
    };
  }
  const records = async (look: Look, zone: Zone) =>
    (await look.once(`records ${zone.zoneId}`, () => service.records(zone))).map((each) => describe(zone, each));

  async function zonesOf(look: Look, instanceCrn: string): Promise<Zone[]> {
    if (parseCrn(instanceCrn).service !== service.service) return [];
    const instance = service.instanceOf(instanceCrn);
    if (dns?.zoneId) return [{ instance, zoneId: dns.zoneId }];
    return (await look.once(`zones ${instanceCrn}`, () => service.zones(instance)))
      .filter(({ name }) => !domain || domain.endsWith(`.${plain(name)}`))
      .map(({ id }) => ({ instance, zoneId: id }));
  }

  /** Unless the scope names the instance, every zone is read once for records that point at the cluster. */
  function zones(look: Look): Promise<Zone[]> {
    return look.lasting(cluster.key(`zones in ${service.service}`), async () => {
      if (dns?.instanceCrn) return zonesOf(look, dns.instanceCrn);
      const targets = (await balancers.judged(look)).filter((each) => !isAnothers(each)).map((each) => each.hostname);
      if (targets.length === 0) return [];
      const instances = (await account.instances(look, service.service)).filter((each) => each.state === 'active');
      // An instance that this API key may not read holds no record that it wrote.
      const all = await flatMapAll(instances, ({ crn }) => zonesOf(look, crn).catch(emptyIfShut));
      return flatMapAll(all, async (zone) =>
        (await records(look, zone)).some((record) => targets.includes(record.target)) ? [zone] : [],
      );
    });
  }

  async function judge(look: Look, zone: Zone): Promise<Judged[]> {
    const [all, targets] = await Promise.all([records(look, zone), balancers.judged(look)]);
    return all.flatMap((record): Judged[] => {
      const balancer = targets.find((each) => each.hostname === record.target);
      const say = (verdict: Judged['verdict'], reason: string) => [{ ...record, verdict, reason }];
      if (balancer && !isAnothers(balancer)) {
        if (!record.named) return say('kept', `it points at ${balancer.name}, but we did not make it`);
        return say(balancer.verdict, balancer.verdict === 'ours' ? `it points at ${balancer.name}` : balancer.reason);
      }
      if (!balancer && cluster.inState(record.id) && record.target.endsWith('.lb.appdomain.cloud')) {
        return say('ours', 'our state has its ID, and its balancer is gone');
      }
      return domain && record.named ? say('kept', `it points at ${record.target}, which is not our balancer`) : [];
    });
  }

  return {
    type: service.type,
    async get(state) {
      const { id, ...zone } = service.inState(state);
      const found = await service.record(zone, id);
      return resource(found && describe(zone, found));
    },
    async match(planned) {
      const { instance, zoneId, target = '' } = service.inPlan(planned);
      if (!instance || !zoneId) return undefined;
      const [zone, name] = [{ instance, zoneId }, plain(String(planned.name))];
      const [record] = (await service.records(zone, name)).map((each) => describe(zone, each));
      if (!record) return undefined;
      if (cluster.inState(record.id) || record.target === plain(target)) return resource(record);
      const targets = (await balancers.listed(cluster.now)).filter((each) => each.hostname === record.target);
      if (await cluster.adopt(targets.filter((each) => each.named))) return resource(record);
      throw inTheWay(record, `it points at ${record.target || 'something else'}, which is not this cluster's balancer`);
    },
    find: async (look) => findings(await flatMapAll(await zones(look), (zone) => judge(look, zone))),
  };
}
