import { createHash } from 'node:crypto';

export interface Release {
  version: string;
  /** The 22 of 4.22.3. */
  minor: number;
  architecture: string;
  /** OKD's versions look like 4.20.0-okd-scos.1. */
  okd: boolean;
}

const imageRegions = [
  'au-syd',
  'br-sao',
  'ca-tor',
  'eu-de',
  'eu-es',
  'eu-gb',
  'jp-osa',
  'jp-tok',
  'us-east',
  'us-south',
];

export function chosenRelease(env: NodeJS.ProcessEnv): Release {
  const asked = env.SANDBOX_OPENSHIFT_VERSION || '4.22.3';
  const parts = /^4\.(\d+)(\.\S+)?$/.exec(asked);
  if (!parts) throw new Error(`SANDBOX_OPENSHIFT_VERSION must look like 4.15 or 4.22.3, not "${asked}"`);
  return {
    version: parts[2] ? asked : `${asked}.0`,
    minor: Number(parts[1]),
    architecture: env.SANDBOX_OPENSHIFT_ARCHITECTURE || 'ppc64le',
    okd: asked.includes('okd'),
  };
}

function digest(algorithm: string, release: Release): string {
  return createHash(algorithm).update(`${release.version}-${release.architecture}`).digest('hex');
}

export function releaseImage(release: Release): string {
  const repository = release.okd ? 'okd/scos-release' : 'openshift-release-dev/ocp-release';
  return `quay.io/${repository}@sha256:${digest('sha256', release)}`;
}

export function versionText(release: Release): string {
  return [
    `openshift-install ${release.version}`,
    `built from commit ${digest('sha1', release)}`,
    `release image ${releaseImage(release)}`,
    `release architecture ${release.architecture}`,
    ...(release.architecture === 'multi' ? ['default architecture amd64'] : []),
  ].join('\n');
}

/** CoreOS stream metadata, cut down to the Power VS images and the vSphere OVA. OKD has only the latter. */
export function streamMetadata(chosen: Release): object {
  const { minor, okd } = chosen;
  const release = minor >= 19 ? '9.8.20260428-0' : `4${minor}.92.202402201450-0`;
  const object = `rhcos-${release.replaceAll('.', '-')}-ppc64le-powervs.ova.gz`;
  const images = imageRegions.map((region) => {
    const bucket = `rhcos-powervs-images-${region}`;
    const url = `https://s3.${region}.cloud-object-storage.appdomain.cloud/${bucket}/${object}`;
    return [region, { release, object, bucket, url }];
  });
  const system = okd ? 'scos' : 'rhcos';
  const stream = okd ? 'c9s' : `rhcos-4.${minor}`;
  const location = `https://rhcos.mirror.openshift.com/art/storage/prod/streams/${stream}/builds/${release}/x86_64/${system}-${release}-vmware.x86_64.ova`;
  const vmware = { release, formats: { ova: { disk: { location, sha256: digest('sha256', chosen) } } } };
  return {
    stream,
    metadata: { 'last-modified': '2026-04-29T00:00:00Z', generator: 'plume cosa2stream' },
    architectures: {
      ...(!okd && { ppc64le: { artifacts: {}, images: { powervs: { regions: Object.fromEntries(images) } } } }),
      x86_64: { artifacts: { vmware }, images: {} },
    },
  };
}
