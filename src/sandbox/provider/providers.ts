import { dnsProvider, ibmProvider, vsphereProvider } from '../../bindings/provider.js';
import type { ResourceType } from './resource.js';
import type { Shapes } from './schema.js';
import type { Session, Surroundings } from './session.js';
import type { Values } from './values.js';

/** All that the engine needs to stand in for one provider. */
export interface Provider<S extends Session = Session> {
  shapes: Shapes;
  /** The arguments of the provider block that are implemented. */
  settings: string[];
  types: Record<string, ResourceType<S>>;
  /** Whether an interrupt ends the work in progress. If not, only the end of Terraform does. */
  heedsStop: boolean;
  configure(surroundings: Surroundings, settings: Values, stopped: AbortSignal): Promise<S>;
}

export type ProviderName = 'ibm' | 'vsphere' | 'dns';

export const providers: Record<ProviderName, { source: string; load(): Promise<{ provider: Provider }> }> = {
  ibm: { ...ibmProvider, load: () => import('./ibm-cloud/provider.js') },
  vsphere: { ...vsphereProvider, load: () => import('./vsphere/provider.js') },
  dns: { ...dnsProvider, load: () => import('./dns/provider.js') },
};
