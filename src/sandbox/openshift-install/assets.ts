import { stringify } from 'yaml';
import type { KeyPair } from './certificates.js';
import type { InstallConfig } from './install-config.js';
import type { Lookups } from './lookups.js';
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
export interface Inputs extends Identity {
  config: InstallConfig;
  release: Release;
  lookups: Lookups;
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
