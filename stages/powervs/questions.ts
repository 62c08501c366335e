import { text } from '../../src/config/fields.js';
import { zoneName } from '../../src/config/powervs/platform.js';
import { type Region, regionNamed, regionOfZone, stemOfZone } from '../../src/config/powervs/regions.js';
import type { Questionnaire } from '../driver.js';
import { logIn } from './account.js';

/** Also for a zone that is newer than the table. */
const regionFor = (zone: string): Region | undefined => regionOfZone(zone) ?? regionNamed(stemOfZone(zone));

export const questionnaire: Questionnaire = {
  questions: {
    zone: { label: 'Power VS zone', schema: zoneName.refine(regionFor, 'is in no region that the installer knows') },
    resourceGroup: { label: 'Resource group', schema: text },
  },
  offers: {
    zone: {
      list: async (run) => (await (await logIn(run)).zones.usable()).filter(regionFor),
      ifNone: 'IBM Cloud lists no active zone with a Power Edge Router.',
    },
    resourceGroup: {
      list: async (run) => (await logIn(run)).resources.groupNames(),
      ifNone: 'The API key can see no resource group. Give it the Viewer role on one.',
    },
    baseDomain: {
      async list(run) {
        const cloud = await logIn(run);
        const instances = (await cloud.resources.instances('internet-svcs')).filter(({ state }) => state === 'active');
        return (await Promise.all(instances.map(({ crn }) => cloud.cis.zones(crn)))).flat().map(({ name }) => name);
      },
      ifNone: 'The account has no DNS zone in Cloud Internet Services. Add your domain there.',
    },
  },
  // The defaults that people most often change are written out.
  fields({ zone = '', resourceGroup }) {
    const pool = { architecture: 'ppc64le', replicas: 3 };
    return {
      publish: 'External',
      credentialsMode: 'Manual',
      platform: { powervs: { region: regionFor(zone)?.name, zone, powervsResourceGroup: resourceGroup } },
      controlPlane: { name: 'master', ...pool },
      compute: [{ name: 'worker', ...pool }],
      networking: { machineNetwork: [{ cidr: '192.168.0.0/24' }] },
    };
  },
};
