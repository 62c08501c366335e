import type { TerraformResource, TerraformStack } from 'cdktf';
import { isWithin } from '../../../src/addresses.js';
import { ARecordSet } from '../../../src/bindings/generated/providers/dns/a-record-set/index.js';
import { DnsProvider } from '../../../src/bindings/generated/providers/dns/provider/index.js';
import { PtrRecord } from '../../../src/bindings/generated/providers/dns/ptr-record/index.js';
import { TxtRecordSet } from '../../../src/bindings/generated/providers/dns/txt-record-set/index.js';
import { ownerRecord, placeOf } from '../../../src/dns/records.js';
import type { Resources } from '../declare.js';
import { bootstrapLabel, byLabel } from '../network/hosts.js';
import { recordsFor } from '../network/records.js';
import type { Values } from '../values.js';

type Shape = 'cluster' | 'addresses' | 'dns_zones';

/** The records that belong in the stack of this name. The provider's server and key come from the environment. */
function records(
  stack: TerraformStack,
  { cluster, addresses, dns_zones: zones, worker_addresses = [] }: Pick<Values, Shape> & Partial<Values>,
  dependsOn?: TerraformResource[],
): void {
  new DnsProvider(stack, 'dns');
  const all = recordsFor(cluster.domain, byLabel({ addresses, worker_addresses }), zones.namesBalancer);
  for (const { name, type, value, label } of all.filter((record) => record.stack === stack.node.id)) {
    if (type === 'A') {
      new ARecordSet(stack, label, { ...placeOf(name, zones.forward), addresses: [value], dependsOn });
    } else {
      const [zone = ''] = zones.reverse.filter((each) => isWithin(name, each)).sort((a, b) => b.length - a.length);
      new PtrRecord(stack, `${label}-ptr`, { ...placeOf(name, zone), ptr: `${value}.` });
    }
  }
}

/** The owner record is made before the others, and goes after them. */
export const clusterRecords: Resources<Shape, 'cluster_records'> = (stack, input, { keptByInstaller }) => {
  const { domain, infraId } = input.cluster;
  const { name, value } = ownerRecord(domain, infraId, { exported: !keptByInstaller });
  records(stack, input, [
    new TxtRecordSet(stack, 'owner', { ...placeOf(name, input.dns_zones.forward), txt: [value] }),
  ]);
  return { cluster_records: domain };
};

export const nodeRecords: Resources<Shape | 'worker_addresses', 'node_records'> = (stack, input) => {
  records(stack, input);
  return { node_records: input.cluster.domain };
};

export const bootstrapRecord: Resources<Shape, 'bootstrap_record'> = (stack, input) => {
  records(stack, input);
  return { bootstrap_record: `${bootstrapLabel}.${input.cluster.domain}` };
};
