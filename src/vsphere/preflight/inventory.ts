import { type Problem, refusal, warning } from '../../preflight.js';
import { machineRef } from '../api/machines.js';
import { hasBooted } from '../machines.js';
import { type Check, forEach, settingOf } from './check.js';

/** That every named object exists is shown by looking it up. */
export const checkInventory: Check = ({ vcenter }, { tree, domains }) =>
  forEach(domains, async ({ domain, placement }) => {
    const problems: Problem[] = [];
    const datacenter = tree.get(placement.datacenterId);
    // It cuts a pool's path at the first "/host" to find the datacenter.
    if (datacenter && tree.pathOf(datacenter).includes('/host')) {
      const problem = `Terraform's provider cannot clone into ${tree.pathOf(datacenter)}, where a name starts with "host"`;
      problems.push(refusal(settingOf(domain), problem));
    }
    const tags = await Promise.all(domain.tagIds.map(vcenter.tags.tag));
    const missing = domain.tagIds.filter((_, index) => !tags[index]);
    return [...problems, ...missing.map((id) => refusal(settingOf(domain), `${vcenter.server} shows no tag ${id}`))];
  });

/** The storage driver attaches no volume to a machine that is older. */
const oldestHardware = 15;

export const checkTemplates: Check = ({ vcenter, machines }, { domains }) =>
  forEach(domains, async ({ domain, placement: { template } }) => {
    const clones = machines.filter((machine) => machine.domain === domain.name);
    if (clones.length === 0) return [];
    const source = machineRef(template.id);
    const [[state], hardware, settings] = await Promise.all([
      vcenter.machines.read([source]),
      vcenter.machines.hardware(source),
      vcenter.machines.settings(source),
    ]);
    const setting = `The template ${domain.template}`;
    const problems: Problem[] = [];
    if (state?.powerState !== 'poweredOff') {
      problems.push(
        refusal(setting, 'it is not powered off. Ignition runs only at the first boot, so import it again'),
      );
    } else if (settings && hasBooted(settings)) {
      problems.push(warning(setting, 'it seems to have been booted. If Ignition ran then, its clones will not run it'));
    }
    const small = clones.find(({ diskGiB }) => diskGiB < template.disk.sizeGiB);
    if (small) {
      const sizes = `its disk has ${template.disk.sizeGiB} GiB, and cannot shrink to the ${small.diskGiB} GiB`;
      problems.push(refusal(setting, `${sizes} of ${small.name}`));
    }
    if (hardware && Number(hardware.version.replace('vmx-', '')) < oldestHardware) {
      problems.push(warning(setting, `its hardware is ${hardware.version}, and volumes need vmx-${oldestHardware}`));
    }
    return problems;
  });

export const checkSpace: Check = async ({ vcenter, machines, thick }, { domains }) => {
  const ids = new Set(domains.map(({ placement }) => placement.datastoreId));
  const datastores = await vcenter.inventory.datastores([...ids].map((id) => ({ type: 'Datastore', id })));
  return datastores.flatMap((datastore): Problem[] => {
    const disks = domains
      .filter(({ placement }) => placement.datastoreId === datastore.id)
      .flatMap(({ domain, placement }) =>
        machines
          .filter((machine) => machine.domain === domain.name)
          .map(({ diskGiB }) => ({ diskGiB, isThick: thick ?? !placement.template.disk.thin })),
      );
    const total = (some: typeof disks) => some.reduce((sum, { diskGiB }) => sum + diskGiB, 0);
    const setting = `The datastore ${datastore.name}`;
    if (disks.length > 0 && !datastore['summary.accessible']) return [refusal(setting, 'it is not accessible')];
    const freeGiB = Math.floor(datastore['summary.freeSpace'] / 2 ** 30);
    const thickGiB = total(disks.filter(({ isThick }) => isThick));
    if (thickGiB > freeGiB) return [refusal(setting, `it has ${freeGiB} GiB free, and the disks take ${thickGiB} GiB`)];
    if (total(disks) <= freeGiB) return [];
    return [warning(setting, `it has ${freeGiB} GiB free, and the thin disks can grow to ${total(disks)} GiB`)];
  });
};

/** With several failure domains, the cloud provider initializes no node until it finds these tags above its host. */
export const checkZones: Check = async ({ vcenter: { tags } }, { tree, domains }) => {
  if (domains.length < 2) return [];
  return forEach(domains, async ({ domain, placement }) => {
    const pool = tree.get(placement.borrowedPoolId ?? placement.rootPoolId);
    const attached = [...(await tags.tagsOn(pool ? tree.lineage(pool) : [])).values()].flat();
    const categories = await tags.categoriesById(attached.map((tag) => tag.category_id));
    const wanted = [
      { category: 'openshift-region', name: domain.region, where: 'datacenter' },
      { category: 'openshift-zone', name: domain.zone, where: 'compute cluster' },
    ];
    return wanted.flatMap(({ category, name, where }) => {
      const id = categories.find((each) => each.name === category)?.id;
      const found = attached.filter((tag) => tag.category_id === id).map((tag) => tag.name);
      if (found.includes(name)) return [];
      if (found.length > 0) return [warning(settingOf(domain), `its ${category} tag is ${found[0]}, and not ${name}`)];
      return [refusal(settingOf(domain), `attach the tag ${name}, in the category ${category}, to its ${where}`)];
    });
  });
};
