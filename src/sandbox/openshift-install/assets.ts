import { stringify } from 'yaml';
import type { KeyPair } from './certificates.js';
import type { CommonConfig } from './install-config.js';
import type { Release } from './release.js';

/** Contents by path. */
export type Files = Record<string, string>;

/** What `create manifests` fixes for good. */
export interface Identity {
  uuid: string;
  infraId: string;
  rootCa: KeyPair;
  machineConfigServer: KeyPair;
  kubeadminPassword: string;
}

/** Everything that assets are rendered from. */
export interface Inputs<Config = CommonConfig> extends Identity {
  config: Config;
  release: Release;
}

export type Role = 'master' | 'worker';

/** What a platform puts into the assets. */
export interface PlatformParts {
  /** As the Infrastructure spells it. */
  type: string;
  platformSpec: object | undefined;
  platformStatus: object;
  cloudProviderConfig: string;
  /** The config's `platform`, less its secrets. */
  redacted: object;
  /** Further fields of the DNS config. */
  dnsZones?: object;
  /** Manifests that only this platform has. */
  manifests: Files;
  /** The provider spec of each master. */
  masters: object[];
  /** Without it there is no ControlPlaneMachineSet. */
  controlPlaneSet?: { providerSpec: object; failureDomains?: object };
  machineSets: { name: string; replicas: number; providerSpec: object }[];
  /** By the topic of the MachineConfig that sets them. */
  kernelArguments?(role: Role): Record<string, string[]>;
  /** Its field of metadata.json. */
  metadata: object;
  /** The contents of cluster-api/, which only upstream's own `create cluster` reads. */
  clusterApi?(): Promise<Files>;
}

export const base64 = (text: string): string => Buffer.from(text).toString('base64');
export const dataUrl = (text: string): string => `data:text/plain;charset=utf-8;base64,${base64(text)}`;

/** In the style of Go's encoder: sorted keys, unindented lists, no aliases. */
export function toYaml(value: object): string {
  return stringify(value, {
    version: '1.1',
    sortMapEntries: true,
    indentSeq: false,
    lineWidth: 0,
    aliasDuplicateObjects: false,
  });
}

export function manifest(apiVersion: string, kind: string, metadata: object, rest: object): string {
  return toYaml({ apiVersion, kind, metadata: { creationTimestamp: null, ...metadata }, ...rest });
}

export function configMap(namespace: string, name: string, data: Record<string, string>): string {
  return manifest('v1', 'ConfigMap', { namespace, name }, { data });
}

export function secret(namespace: string, name: string, values: Record<string, string>, type = 'Opaque'): string {
  const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, base64(value)]));
  return manifest('v1', 'Secret', { namespace, name }, { type, data });
}
