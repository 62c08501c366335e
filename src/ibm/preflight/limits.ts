import type { PowerVsConfig } from '../../config/types.js';
import { ignitionHash, pointerTo } from '../../openshift/ignition.js';
import { type Problem, refusal } from '../../preflight.js';
import type { Subject } from './check.js';

/** Power VS takes 63 KB of user data, which we count after base64. */
const mostUserData = 63_000;
/** A presigned URL has about 400 characters. */
const longestUrl = 'x'.repeat(600);

export function userDataProblems(config: PowerVsConfig, masterIgnition: Buffer | undefined): Problem[] {
  const check = (setting: string, content: Buffer | undefined, machine: string, remedy: string): Problem[] => {
    const size = content?.toString('base64').length ?? 0;
    const problem = `${machine} user data would be ${size} bytes, and Power VS takes ${mostUserData}. ${remedy}`;
    return size > mostUserData ? [refusal(setting, problem)] : [];
  };
  const pointer = Buffer.from(pointerTo(longestUrl, ignitionHash(Buffer.alloc(0)), config));
  return [
    ...check('additionalTrustBundle', pointer, "the bootstrap machine's", 'Keep only the certificates that it needs'),
    ...check('master.ign', masterIgnition, "the control plane's", 'Move your additions to a MachineConfig manifest'),
  ];
}

/** openshift-install cuts the cluster's name so that its own names fit. Edited manifests can hold any. */
export function nameProblems({ config, facts }: Pick<Subject, 'config' | 'facts'>): Problem[] {
  if (!/^[a-z]/.test(config.name))
    return [refusal('metadata.name', 'load balancers are named after it, so it must start with a letter')];
  if (!facts) return [];
  const tooLong = (what: string, most: number, names: (string | undefined)[]): Problem[] =>
    names
      .filter((name) => name !== undefined && name.length > most)
      .map((name) => refusal('the manifests', `the name of ${what} ${name} is longer than ${most} characters`));
  const machines = facts.masters.map(({ name }) => name);
  return [
    ...tooLong('machine', 47, machines),
    ...tooLong('SSH key', 128, [facts.sshKeyName]),
    ...tooLong('VPC', 63, [facts.vpcName]),
    ...tooLong('subnet', 63, facts.subnetNames),
    ...tooLong('load balancer', 63, [facts.privateBalancerName, facts.publicBalancerName]),
  ];
}
