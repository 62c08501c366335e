import * as z from 'zod';
import { unlessGone } from './errors.js';
import { allPages, linkTo, listOf, pageOf, path, Rest } from './rest.js';
import type { Session } from './session.js';

const text = z.string();
const zone = z.object({ id: text, name: text });
const record = zone
  .extend({ type: text, rdata: z.object({ cname: text.default('') }).prefault({}) })
  .transform(({ rdata, ...rest }) => ({ ...rest, content: rdata.cname }));
const network = z.object({ id: text, state: text, permitted_network: z.object({ vpc_crn: text }) });
const resolver = zone.extend({
  description: text.nullish(),
  enabled: z.boolean().default(false),
  locations: listOf(z.object({ subnet_crn: text, enabled: z.boolean().default(false), dns_server_ip: text.nullish() })),
});

export type PermittedNetwork = z.infer<typeof network>;
export type Resolver = z.infer<typeof resolver>;

/** One instance of DNS Services, by its GUID. */
export function privateDnsClient(session: Session, guid: string) {
  const url = session.endpoint('IBMCLOUD_PRIVATE_DNS_API_ENDPOINT', 'https://api.dns-svcs.cloud.ibm.com/v1');
  const rest = new Rest(session, 'DNS Services', url);
  const instance = path`/instances/${guid}`;
  const inZone = (zoneId: string) => instance + path`/dnszones/${zoneId}`;

  function paged<T>(parent: string, key: string, item: z.ZodType<T>): Promise<T[]> {
    const reply = pageOf(
      key,
      item,
      'next',
      z.object({ href: linkTo('offset').optional() }).transform((next) => next.href),
    );
    return allPages((offset) => rest.get(`${parent}/${key}`, reply, { offset }));
  }
  const collection = <T>(parent: string, key: string, item: z.ZodType<T>) => ({
    list: async () => (await rest.get(`${parent}/${key}`, z.object({ [key]: listOf(item) })))[key] ?? [],
    get: (id: string) => rest.find(`${parent}/${key}${path`/${id}`}`, item),
    delete: (id: string) => rest.delete(`${parent}/${key}${path`/${id}`}`),
  });

  const resolvers = collection(instance, 'custom_resolvers', resolver);
  /** A new resolver refuses to be enabled until a location is up, so that gets about a quarter of an hour. */
  const updateResolver = (id: string, body: { enabled?: boolean; description?: string }) =>
    rest.send(
      'PATCH',
      instance + path`/custom_resolvers/${id}`,
      resolver,
      { body },
      body.enabled ? { patience: { statuses: [400, 409], attempts: 60 } } : {},
    );

  return {
    zones: () => paged(instance, 'dnszones', zone),
    records: (zoneId: string) => ({
      ...collection(inZone(zoneId), 'resource_records', record),
      list: () => paged(inZone(zoneId), 'resource_records', record),
    }),
    networks(zoneId: string) {
      const networks = collection(inZone(zoneId), 'permitted_networks', network);
      const of = async (vpcCrn: string) =>
        (await networks.list()).find((each) => each.permitted_network.vpc_crn === vpcCrn);
      const permit = (vpcCrn: string) => {
        const body = { type: 'vpc', permitted_network: { vpc_crn: vpcCrn } };
        return rest.send(
          'POST',
          `${inZone(zoneId)}/permitted_networks`,
          network,
          { body },
          { recover: () => of(vpcCrn) },
        );
      };
      return { ...networks, of, permit };
    },
    resolvers: {
      ...resolvers,
      update: updateResolver,
      /** It starts out disabled. */
      create(name: string, subnetCrns: string[]): Promise<Resolver> {
        const body = { name, locations: subnetCrns.map((crn) => ({ subnet_crn: crn, enabled: true })) };
        const recover = async () => (await resolvers.list()).find((each) => sitsOn(each, subnetCrns));
        return rest.send('POST', `${instance}/custom_resolvers`, resolver, { body }, { recover });
      },
      async delete({ id, enabled }: Resolver): Promise<void> {
        if (enabled) await unlessGone(updateResolver(id, { enabled: false }));
        await resolvers.delete(id);
      },
    },
  };
}

export const sitsOn = ({ locations }: Resolver, subnetCrns: string[]): boolean =>
  locations.some((location) => subnetCrns.includes(location.subnet_crn));
