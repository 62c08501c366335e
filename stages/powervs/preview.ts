import { regionOfZone } from '../../src/config/powervs/regions.js';
import type { PowerVsConfig } from '../../src/config/types.js';
import type { PowerVsFacts } from '../../src/ibm/facts.js';
import type { Session } from './declare.js';
import { lookUpBorrowed } from './tasks/account.js';
import { clusterOf } from './tasks/assets.js';
import type { Values } from './values.js';

/** The values that shape the stacks, without running openshift-install or changing anything. */
export async function preview(session: Session): Promise<Pick<Values, 'cluster' | 'borrowed' | 'api_allowed_cidrs'>> {
  const { state, assets, config, settings, ibm } = session;
  const manifests = (await state.identity()) && (await assets.peekManifests());
  const cluster = clusterOf(manifests ? await assets.factsIn(manifests) : expectedFacts(config), config);
  const known = { cluster, api_allowed_cidrs: settings.apiAllowedCidrs ?? [] };
  const { workspaceGuid, vpcName, transitGateway, resourceGroup } = config.platform;
  if (!workspaceGuid && !vpcName && !transitGateway) return { ...known, borrowed: {} };
  const groupId = await (await ibm()).resources.groupId(resourceGroup);
  return {
    ...known,
    borrowed: await lookUpBorrowed(session, cluster.infraId, groupId, manifests && cluster.subnetNames),
  };
}

/** What a current openshift-install would ask for. Only a plan uses this, to list resources before there are manifests. */
function expectedFacts({ name, domain, platform, controlPlane }: PowerVsConfig): PowerVsFacts {
  const unknown = 'unknown';
  const id = `${name}-xxxxx`;
  const { zone, region, vpcRegion, cosRegion, vpcZones, workspaceGuid } = platform;
  const { memoryGiB, processors, procType, sysType = regionOfZone(zone)?.zones[zone]?.[0] ?? unknown } = controlPlane;
  const size = { memoryGiB, processors, sysType, procType: procType.toLowerCase() as Lowercase<typeof procType> };
  return {
    infraId: id,
    domain,
    region,
    zone,
    vpcRegion,
    workspace: workspaceGuid ? { guid: workspaceGuid } : { name: `${id}-power-iaas` },
    imageName: `rhcos-${id}`,
    sshKeyName: `${id}-key`,
    networkPattern: id,
    vpcName: `vpc-${id}`,
    subnetNames: vpcZones.map((vpcZone) => `${id}-vpcsubnet-${vpcZone}`),
    privateBalancerName: `${id}-loadbalancer-int`,
    publicBalancerName: `${id}-loadbalancer`,
    masters: Array.from({ length: controlPlane.replicas }, (_, index) => ({ name: `${id}-master-${index}`, ...size })),
    dns: { instanceCrn: unknown, zoneId: unknown },
    bootImage: { bucket: unknown, object: unknown, region: cosRegion },
  };
}
