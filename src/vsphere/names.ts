/** The names of a cluster's objects in vCenter. */
export function ownNames(infraId: string) {
  return {
    category: `installer-${infraId}`,
    folder: infraId,
    pool: infraId,
    /** `label` is `balancer`, `bootstrap`, `master-N` or `worker-N`. */
    machine: (label: string) => `${infraId}-${label}`,
    bootstrapSource: `${infraId}-bootstrap-source`,
  };
}

/** What the running cluster's storage operator makes. */
export function clusterNames(infraId: string) {
  return { category: `openshift-${infraId}`, tag: infraId, storagePolicy: `openshift-storage-policy-${infraId}` };
}

/** Terraform's type for a machine. */
export const machineKind = 'vsphere_virtual_machine';

/** Where Ignition finds its config. After the first boot it leaves an empty config there. */
export const configKey = 'guestinfo.ignition.config.data';

const stagesByLabel: [RegExp, string][] = [
  [/^balancer$/, 'post-bootstrap'],
  [/^bootstrap(-source)?$/, 'bootstrap'],
  [/^(master|worker)-(0|[1-9]\d*)$/, 'cluster'],
];

/** The stage that builds the machine with exactly this name, if any does. */
export function stageOfMachine(infraId: string, name: string): string | undefined {
  const prefix = ownNames(infraId).machine('');
  return name.startsWith(prefix)
    ? stagesByLabel.find(([label]) => label.test(name.slice(prefix.length)))?.[1]
    : undefined;
}

/** The provider looks an inventory path up as a glob pattern. */
export const asPattern = (path: string): string => path.replace(/[[*?]/g, '\\$&');
export const fromPattern = (pattern: string): string => pattern.replace(/\\([[*?])/g, '$1');
