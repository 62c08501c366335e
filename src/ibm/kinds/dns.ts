import type { Look } from '../../engine/look.js';
import type { DnsRecord, ZoneRef } from '../api/cis.js';
import { hasStatus } from '../api/errors.js';
import { parseCrn } from '../crn.js';
import type { Account } from './account.js';
import type { Balancers } from './balancers.js';
import { type Cluster, inTheWay } from './ownership.js';
import { findings, flatMapAll, idParts, isAnothers, type Judged, type Row, resource, text } from './row.js';

const plain = (name: string): string => name.toLowerCase().replace(/\.$/, '');

/** A record's name has no infrastructure ID, and a newer cluster may have taken it: only its target shows whose it is. */
export function dnsRows(cluster: Cluster, account: Account, balancers: Balancers): Row[] {
  const { cis } = cluster.cloud;
  const { dns, domain } = cluster.scope;

  function describe(zone: ZoneRef, record: DnsRecord) {
    const name = plain(record.name);
    const wildcard = name.startsWith('*.');
    const [, rest] = /^(?:api|api-int|\*\.[^.]+)\.(.+)$/.exec(name) ?? [];
    return {
      kind: 'ibm_cis_dns_record',
      id: `${record.id}:${zone.zoneId}:${zone.instanceCrn}`,
      name,
      health: 'ready' as const,
      ...(wildcard
        ? { stage: 'cluster', role: 'ingress record', after: ['control plane'] }
        : { stage: 'post-bootstrap', role: 'api record' }),
      named: rest !== undefined && (!domain || rest === domain),
      target: plain(record.content),
      delete: () => cis.deleteRecord(zone, record.id),
    };
  }
  const records = async (look: Look, zone: ZoneRef) =>
    (await look.once(`records ${zone.zoneId}`, () => cis.records(zone))).map((each) => describe(zone, each));

  async function zonesOf(look: Look, instanceCrn: string): Promise<ZoneRef[]> {
    if (parseCrn(instanceCrn).service !== 'internet-svcs') return [];
    if (dns?.zoneId) return [{ instanceCrn, zoneId: dns.zoneId }];
    return (await look.once(`zones ${instanceCrn}`, () => cis.zones(instanceCrn)))
      .filter(({ name }) => !domain || domain.endsWith(`.${plain(name)}`))
      .map(({ id }) => ({ instanceCrn, zoneId: id }));
  }

  /** Unless the scope names the instance, every zone is read once for records that point at the cluster. */
  function zones(look: Look): Promise<ZoneRef[]> {
    return look.lasting(cluster.key('zones'), async () => {
      if (dns?.instanceCrn) return zonesOf(look, dns.instanceCrn);
      const targets = (await balancers.judged(look)).filter((each) => !isAnothers(each)).map((each) => each.hostname);
      if (targets.length === 0) return [];
      const instances = (await account.instances(look, 'internet-svcs')).filter((each) => each.state === 'active');
      const all = await flatMapAll(instances, ({ crn }) =>
        // An instance that this API key may not read holds no record that it wrote.
        zonesOf(look, crn).catch((error) => (hasStatus(error, 403) ? [] : Promise.reject(error))),
      );
      return flatMapAll(all, async (zone) =>
        (await records(look, zone)).some((record) => targets.includes(record.target)) ? [zone] : [],
      );
    });
  }

  async function judge(look: Look, zone: ZoneRef): Promise<Judged[]> {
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

  return [
    {
      type: 'ibm_cis_dns_record',
      async get(state) {
        const [id, zoneId, instanceCrn] = idParts(state, ':');
        const found = await cis.record({ instanceCrn, zoneId }, id);
        return resource(found && describe({ instanceCrn, zoneId }, found));
      },
      async match(planned) {
        // The provider takes a zone's ID with or without the instance's CRN.
        const [instanceCrn, zoneId] = [text(planned, 'cis_id'), text(planned, 'domain_id')?.split(':')[0]];
        if (!instanceCrn || !zoneId) return undefined;
        const zone = { instanceCrn, zoneId };
        const [found] = await cis.records(zone, plain(String(planned.name)));
        if (!found) return undefined;
        const record = describe(zone, found);
        if (cluster.inState(record.id) || record.target === plain(text(planned, 'content') ?? ''))
          return resource(record);
        const targets = (await balancers.listed(cluster.now)).filter((each) => each.hostname === record.target);
        if (await cluster.adopt(targets.filter((each) => each.named))) return resource(record);
        throw inTheWay(record, `it points at ${record.target}, which is not this cluster's balancer`);
      },
      find: async (look) => findings(await flatMapAll(await zones(look), (zone) => judge(look, zone))),
    },
  ];
}
