import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Account } from '../account/account.js';
import { reserveAddresses } from '../account/builders.js';
import { named } from '../account/identity.js';
import type { Resolver } from '../account/model.js';
import { update } from '../account/operations.js';
import { type App, body, type Call, found, refuse, text } from './http.js';
import { instanceOf, times } from './private-dns.js';

const locations = z
  .array(z.strictObject({ subnet_crn: z.string(), enabled: z.boolean().default(false) }))
  .min(1)
  .max(3, 'a custom resolver has at most three locations');

export function resolverRoutes(app: App, { tables, operations }: Account): void {
  const { resolvers, subnets } = tables;
  const view = ({ id, name, description, enabled, healthy, locations, createdAt }: Resolver) => ({
    ...{ id, name, description, enabled, ...times({ createdAt }) },
    health: healthy ? 'HEALTHY' : 'CRITICAL',
    profile: 'essential',
    locations: locations.map(({ id, subnetId, enabled, address }) => ({
      ...{ id, enabled, healthy },
      subnet_crn: subnets.get(subnetId)?.crn,
      dns_server_ip: address,
    })),
  });
  const resolverOf = (c: Call, id: string) =>
    found(resolvers.find({ id, instanceId: instanceOf(c).id }), `Custom resolver ${id}`);

  const path = '/instances/:instance/custom_resolvers';
  app.post(path, async (c) => {
    const asked = await body(c, { name: z.string().min(1), description: text, locations });
    const instanceId = instanceOf(c).id;
    const places = asked.locations.map(
      ({ subnet_crn: crn }) => subnets.find({ crn }) ?? refuse(400, 'bad_request', `No subnet has the CRN ${crn}`),
    );
    const [vpcId = '', ...otherVpcs] = new Set(places.map((subnet) => subnet.vpcId));
    if (otherVpcs.length > 0) refuse(400, 'bad_request', 'The locations must be in one VPC');
    if (resolvers.find({ vpcId })) refuse(409, 'conflict', 'The VPC already has a custom resolver');
    const resolver = resolvers.put({
      ...{ ...named(asked.name), instanceId, vpcId, description: asked.description ?? '' },
      ...{ enabled: false, healthy: false },
      locations: reserveAddresses(tables, places).map((ip, index) => ({
        ...{ id: randomUUID(), ...ip },
        enabled: asked.locations[index]?.enabled ?? false,
      })),
    });
    operations.schedule(resolver, ['resolver.create', update('resolvers', resolver.id, { healthy: true })]);
    return c.json(view(resolver));
  });
  app.get(path, (c) => c.json({ custom_resolvers: resolvers.where({ instanceId: instanceOf(c).id }).map(view) }));
  app.get(`${path}/:id`, (c) => c.json(view(resolverOf(c, c.req.param('id')))));
  app.patch(`${path}/:id`, async (c) => {
    const asked = await body(c, { name: text, description: text, enabled: z.boolean().optional() });
    const resolver = resolverOf(c, c.req.param('id'));
    if (asked.enabled && !(resolver.healthy && resolver.locations.some(({ enabled }) => enabled))) {
      refuse(400, 'bad_request', 'A custom resolver needs an enabled, healthy location before it is enabled');
    }
    return c.json(view(resolvers.put({ ...resolver, ...asked } as Resolver)));
  });
  app.delete(`${path}/:id`, (c) => {
    const { id, enabled } = resolverOf(c, c.req.param('id'));
    if (enabled) refuse(400, 'bad_request', 'Disable the custom resolver before deleting it');
    resolvers.delete(id);
    operations.cancel(id);
    return c.body(null, 204);
  });
}
