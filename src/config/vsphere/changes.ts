import { stringify } from 'yaml';
import { parseYamlFile } from '../yaml-file.js';
import { readVsphereConfig } from './config.js';
import { withLogin, withWorkers } from './document.js';
import type { VsphereConfig } from './types.js';

export const secretsIn = ({ login }: VsphereConfig): string[] => (login.password ? [login.password] : []);

/** Written anew, because an anchor or a comment could hold the password too. */
export function storedCopy(source: Buffer): Buffer {
  const { data, problems } = parseYamlFile(source, 'install-config.yaml');
  const config = readVsphereConfig(data, { fromAssets: true, problems });
  const { document } = withLogin(config, { user: config.login.user });
  return Buffer.from(stringify(document, { aliasDuplicateObjects: false }));
}

/** Once the manifests exist, the login may still change and the workers may grow in number. */
export function amend(fixed: VsphereConfig, current: VsphereConfig): VsphereConfig {
  const amended = withWorkers(
    withLogin(fixed, current.login),
    Math.max(fixed.compute.replicas, current.compute.replicas),
  );
  if (fixed.login.user) return amended;
  // openshift-install's own copy loses the port along with the login.
  const vcenter = { ...fixed.platform.vcenter, port: current.platform.vcenter.port };
  return { ...amended, platform: { ...fixed.platform, vcenter } };
}
