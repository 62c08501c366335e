import type { Service } from '../../account/model.js';
import { powerZones } from '../../account/regions.js';
import { type App, found } from '../http.js';

export interface Offering {
  name: Service;
  id: string;
  plan: { name: string; id: string };
  locations: string[];
}

export const offerings: Record<Service, Offering> = {
  'power-iaas': {
    name: 'power-iaas',
    id: 'abd259f0-9990-11e8-acc8-b9f54a8f1661',
    plan: { name: 'power-virtual-server-group', id: 'f165dd34-3a40-423b-9d95-e90a23f724dd' },
    locations: [...powerZones.keys()],
  },
  'cloud-object-storage': {
    name: 'cloud-object-storage',
    id: 'dff97f5c-bc5e-4455-b470-411c3edbe49c',
    plan: { name: 'standard', id: '744bfc56-d12c-4866-88d5-dac9139e0e5d' },
    locations: ['global'],
  },
  'internet-svcs': {
    name: 'internet-svcs',
    id: '75874a60-cb12-11e7-948e-37ac098eb1b9',
    plan: { name: 'standard-next', id: 'internet-svcs-standard-next' },
    locations: ['global'],
  },
  'dns-svcs': {
    name: 'dns-svcs',
    id: 'b4ed8a30-936f-11e9-b289-1d079699cbe5',
    plan: { name: 'standard-dns', id: 'dns-svcs-standard-dns' },
    locations: ['global'],
  },
};

export const deploymentCrn = ({ plan }: Offering, location: string): string =>
  `crn:v1:bluemix:public:globalcatalog::::deployment:${plan.id}%3A${location}`;

const serviceView = ({ id, name }: Offering) => ({
  id,
  name,
  kind: 'service',
  active: true,
  metadata: { rc_compatible: true, service: { rc_provisionable: true, iam_compatible: true } },
});
const planView = ({ plan }: Offering) => ({ ...plan, kind: 'plan', active: true });
const list = (resources: object[]) => ({
  offset: 0,
  count: resources.length,
  resource_count: resources.length,
  resources,
});

export function catalogRoutes(app: App): void {
  const all = Object.values(offerings);
  const entry = (id: string) =>
    found(
      all.find((offering) => offering.id === id || offering.plan.id === id),
      `Entry ${id}`,
    );

  app.on('GET', ['/api/v1', '/api/v1/'], (c) => {
    const wanted = (c.req.query('q') ?? '').replace(/^name:/, '');
    return c.json(list(all.filter(({ name }) => name.includes(wanted)).map(serviceView)));
  });
  app.get('/api/v1/:id', (c) => {
    const offering = entry(c.req.param('id'));
    return c.json(offering.id === c.req.param('id') ? serviceView(offering) : planView(offering));
  });
  app.get('/api/v1/:id/plan', (c) => c.json(list([planView(entry(c.req.param('id')))])));
  app.get('/api/v1/:id/deployment', (c) => {
    const offering = entry(c.req.param('id'));
    const deployments = offering.locations.map((location) => ({
      id: `${offering.plan.id}:${location}`,
      name: location,
      kind: 'deployment',
      catalog_crn: deploymentCrn(offering, location),
      metadata: { rc_compatible: true, deployment: { location } },
    }));
    return c.json(list(deployments));
  });
}
