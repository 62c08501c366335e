import * as z from 'zod';
import { ExitCode, InstallerError } from '../errors.js';
import { parseJson } from '../json.js';
import type { Scope } from './kinds/index.js';

const text = z
  .string()
  .optional()
  .transform((value) => value || undefined);

const metadataSchema = z.object({
  clusterName: text,
  infraID: z.string(),
  powervs: z
    .object({
      BaseDomain: text,
      cisInstanceCRN: text,
      dnsInstanceCRN: text,
      vpcRegion: text,
      zone: text,
      serviceInstanceGUID: text,
      transitGatewayName: text,
      vpcName: text,
    })
    .optional(),
});

/** What openshift-install's metadata.json says about where a cluster is. */
export function scopeInMetadata(content: Buffer, file: string): Scope {
  const metadata = parseJson(content, metadataSchema);
  if (!metadata) throw new InstallerError(ExitCode.config, `${file} is not JSON with an "infraID".`);
  const { infraID: infraId, clusterName, powervs } = metadata;
  if (!powervs) return { infraId };
  const instanceCrn = powervs.cisInstanceCRN ?? powervs.dnsInstanceCRN;
  return {
    infraId,
    zone: powervs.zone,
    vpcRegion: powervs.vpcRegion,
    domain: clusterName && powervs.BaseDomain && `${clusterName}.${powervs.BaseDomain}`,
    dns: instanceCrn ? { instanceCrn } : undefined,
    borrowed: {
      workspaceGuid: powervs.serviceInstanceGUID,
      vpcName: powervs.vpcName,
      transitGateway: powervs.transitGatewayName,
    },
  };
}
