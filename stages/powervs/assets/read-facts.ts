import { parse as parseIni } from 'ini';
import * as z from 'zod';
import type { PowerVsConfig } from '../../../src/config/types.js';
import { ExitCode, InstallerError } from '../../../src/errors.js';
import { type PowerVsFacts, powerVsFacts } from '../../../src/ibm/facts.js';
import type { Files } from '../../../src/openshift/files.js';
import { checked, infraIdIn, infrastructurePath, readManifest } from '../../../src/openshift/manifests.js';

const named = z.object({ name: z.string() });

const masterSchema = z.object({
  metadata: named,
  spec: z.object({
    providerSpec: z.object({
      value: z.object({
        serviceInstance: z.object({ id: z.string().optional(), name: z.string().optional() }),
        image: named,
        network: z.object({ regex: z.string() }),
        keyPairName: z.string(),
        systemType: z.string(),
        processorType: z.string(),
        processors: z.coerce.number(),
        memoryGiB: z.number(),
        loadBalancers: z.array(named).min(1),
      }),
    }),
  }),
});

const providerSchema = z.object({
  provider: z.object({ region: z.string(), g2VpcName: z.string(), g2VpcSubnetNames: z.string() }),
});

const zoneSchema = z.object({ id: z.string() });
const dnsSchema = z.object({
  spec: z.object({ baseDomain: z.string(), privateZone: zoneSchema.optional(), publicZone: zoneSchema.optional() }),
});

const infrastructureSchema = z.object({
  status: z.object({
    platformStatus: z.object({
      powervs: z.object({
        region: z.string(),
        zone: z.string(),
        cisInstanceCRN: z.string().optional(),
        dnsInstanceCRN: z.string().optional(),
        serviceEndpoints: z.array(named).nullish(),
      }),
    }),
  }),
});

const streamSchema = z.object({
  architectures: z.object({
    ppc64le: z.object({
      images: z.object({
        powervs: z.object({ regions: z.record(z.string(), z.object({ bucket: z.string(), object: z.string() })) }),
      }),
    }),
  }),
});

export function placeIn(manifests: Files): { region: string; zone: string; dnsInstanceCrn: string | undefined } {
  const { powervs } = readManifest(manifests, infrastructurePath, infrastructureSchema).status.platformStatus;
  return {
    region: powervs.region,
    zone: powervs.zone,
    dnsInstanceCrn: powervs.cisInstanceCRN || powervs.dnsInstanceCRN,
  };
}

/** The services for which the cluster has another endpoint than the public one. */
export function endpointNamesIn(manifests: Files): string[] {
  const { powervs } = readManifest(manifests, infrastructurePath, infrastructureSchema).status.platformStatus;
  return powervs.serviceEndpoints?.map(({ name }) => name) ?? [];
}

/** What the manifests and the list of boot images ask of the infrastructure. */
export function readFacts(manifests: Files, stream: unknown, config: PowerVsConfig): PowerVsFacts {
  const masters = [...manifests.keys()]
    .filter((path) => /^openshift\/99_openshift-cluster-api_master-machines-\d+\.yaml$/.test(path))
    .sort()
    .map((path) => readManifest(manifests, path, masterSchema))
    .map(({ metadata, spec }) => ({ name: metadata.name, ...spec.providerSpec.value }));
  const [master] = masters;
  if (!master) {
    throw new InstallerError(
      ExitCode.config,
      'The assets have no control plane Machines, which give the machines their names and sizes.',
      {
        next: 'Keep openshift/99_openshift-cluster-api_master-machines-*.yaml. The cluster adopts the machines that we build.',
      },
    );
  }

  const providerPath = 'manifests/cloud-provider-config.yaml';
  const { data } = readManifest(manifests, providerPath, z.object({ data: z.object({ config: z.string() }) }));
  const { provider } = checked(providerPath, parseIni(data.config), providerSchema);
  const dns = readManifest(manifests, 'manifests/cluster-dns-02-config.yml', dnsSchema).spec;
  const { region, zone, dnsInstanceCrn } = placeIn(manifests);
  const { regions } = checked("openshift-install's list of boot images", stream, streamSchema).architectures.ppc64le
    .images.powervs;
  const { cosRegion } = config.platform;
  const balancers = master.loadBalancers.map(({ name }) => name);
  const { id: guid, name } = master.serviceInstance;

  return checked(
    'the names in the assets',
    {
      infraId: infraIdIn(manifests),
      domain: dns.baseDomain,
      region,
      zone,
      vpcRegion: provider.region,
      workspace: guid ? { guid } : { name },
      imageName: master.image.name,
      sshKeyName: master.keyPairName,
      networkPattern: master.network.regex,
      vpcName: provider.g2VpcName,
      // A subnet that the config names is listed again among all of its VPC's.
      subnetNames: [...new Set(provider.g2VpcSubnetNames.split(',').filter(Boolean))],
      privateBalancerName: balancers.find((balancer) => balancer.endsWith('-int')),
      publicBalancerName: balancers.find((balancer) => !balancer.endsWith('-int')),
      masters: masters.map(({ name, memoryGiB, processors, processorType, systemType }) => ({
        name,
        memoryGiB,
        processors,
        procType: processorType.toLowerCase(),
        sysType: systemType,
      })),
      dns: { instanceCrn: dnsInstanceCrn, zoneId: (dns.publicZone ?? dns.privateZone)?.id },
      bootImage: { ...regions[cosRegion], region: cosRegion },
    },
    powerVsFacts,
  );
}
