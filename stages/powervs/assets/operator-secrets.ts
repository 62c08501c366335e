import { stringify } from 'yaml';
import * as z from 'zod';
import { type Capability, isEnabled } from '../../../src/config/capabilities.js';
import { ExitCode, InstallerError, listed } from '../../../src/errors.js';
import { type Files, selectFiles } from '../../../src/openshift/files.js';
import { objectsIn, readManifest } from '../../../src/openshift/manifests.js';

/** Where each operator looks for its API key. */
const secrets = {
  'cloud-controller': { namespace: 'openshift-cloud-controller-manager', name: 'ibm-cloud-credentials' },
  'machine-api': { namespace: 'openshift-machine-api', name: 'powervs-credentials' },
  ingress: { namespace: 'openshift-ingress-operator', name: 'cloud-credentials' },
  'image-registry': { namespace: 'openshift-image-registry', name: 'installer-cloud-credentials' },
  storage: { namespace: 'openshift-cluster-csi-drivers', name: 'ibm-powervs-cloud-credentials' },
} as const;

type Operator = keyof typeof secrets;
type SecretName = (typeof secrets)[Operator];

const optionalOperators: Record<string, Capability> = { 'image-registry': 'ImageRegistry', storage: 'Storage' };

const clusterVersionSchema = z.object({
  spec: z.object({
    capabilities: z
      .object({
        baselineCapabilitySet: z.string().nullish(),
        additionalEnabledCapabilities: z.array(z.string()).nullish(),
      })
      .nullish(),
  }),
});

/** Those of the operators that this cluster runs. */
function neededSecrets(manifests: Files): SecretName[] {
  const { capabilities } = readManifest(manifests, 'manifests/cvo-overrides.yaml', clusterVersionSchema).spec;
  return Object.entries(secrets).flatMap(([operator, secret]) => {
    const capability = optionalOperators[operator];
    return !capability || isEnabled(capability, capabilities) ? [secret] : [];
  });
}

const pathOf = ({ namespace, name }: SecretName): string => `manifests/${namespace}-${name}-credentials.yaml`;

/** The manifest that ccoctl would write. */
export function operatorSecret(operator: Operator, apiKey: string): [path: string, content: Buffer] {
  const metadata = secrets[operator];
  const stringData = {
    ibmcloud_api_key: apiKey,
    'ibm-credentials.env': `IBMCLOUD_AUTHTYPE=iam\nIBMCLOUD_APIKEY=${apiKey}`,
  };
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata, type: 'Opaque', stringData };
  return [pathOf(metadata), Buffer.from(stringify(secret))];
}

/** An operator that is turned off has no namespace, and bootstrap would try for ever to put its secret there. */
export function withOperatorSecrets(manifests: Files, minted: Files): Files {
  return new Map([...manifests, ...selectFiles(minted, neededSecrets(manifests).map(pathOf))]);
}

const secretSchema = z.object({
  kind: z.literal('Secret'),
  metadata: z.object({ namespace: z.string(), name: z.string() }),
});

export function missingOperatorSecrets(manifests: Files): string[] {
  const present = [...manifests]
    .filter(([path, content]) => /\.(ya?ml|json)$/.test(path) && content.includes('-credentials'))
    .flatMap(([path, content]) => objectsIn(path, content))
    .map((object) => secretSchema.safeParse(object).data?.metadata);
  return neededSecrets(manifests)
    .filter(({ namespace, name }) => !present.some((secret) => secret?.namespace === namespace && secret.name === name))
    .map(({ namespace, name }) => `${namespace}/${name}`);
}

/** Whether the user brought the operators' secrets. It must be all of them or none. */
export function hasOperatorSecrets(manifests: Files): boolean {
  const missing = missingOperatorSecrets(manifests);
  if (missing.length === 0) return true;
  if (missing.length === neededSecrets(manifests).length) return false;
  throw new InstallerError(
    ExitCode.config,
    listed("The manifests have some of the operators' secrets, but not:", missing),
    {
      next: 'Add these with ccoctl, or remove the others and the iam stage makes them all.',
    },
  );
}
