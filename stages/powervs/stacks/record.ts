import type { TerraformStack } from 'cdktf';
import { CisDnsRecord } from '../../../src/bindings/generated/providers/ibm/cis-dns-record/index.js';
import { DnsResourceRecord } from '../../../src/bindings/generated/providers/ibm/dns-resource-record/index.js';
import { parseCrn } from '../../../src/ibm/crn.js';
import type { Cluster } from '../values.js';

/** A CNAME in the cluster's domain: public in CIS, or private in DNS Services. */
export function alias(stack: TerraformStack, { publish, dns, domain }: Cluster, label: string, target: string): void {
  const record = { name: `${label}.${domain}`, type: 'CNAME', ttl: 60 };
  if (publish === 'External') {
    new CisDnsRecord(stack, label, { ...record, cisId: dns.instanceCrn, domainId: dns.zoneId, content: target });
  } else {
    const instanceId = parseCrn(dns.instanceCrn).instance;
    new DnsResourceRecord(stack, label, { ...record, instanceId, zoneId: dns.zoneId, rdata: target });
  }
}
