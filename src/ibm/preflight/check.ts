import type { PowerVsConfig } from '../../config/types.js';
import type { Problem, Work } from '../../preflight.js';
import type { Borrowed } from '../borrowed.js';
import type { IbmCloud } from '../cloud.js';
import type { PowerVsFacts } from '../facts.js';

/** The cluster that is about to be built, or built further. */
export interface Subject extends Work {
  config: PowerVsConfig;
  /** Absent until there are manifests. */
  facts?: PowerVsFacts | undefined;
  /** The names of the DNS records that are this cluster's. */
  ownRecords(): Promise<string[]>;
}

export interface Context extends Subject {
  cloud: IbmCloud;
  /** Until there are manifests nothing bears our names, and the cluster's name stands in. */
  infraId: string;
  groupId(): Promise<string>;
  borrowed(): Promise<Borrowed>;
}

export type Check = (context: Context) => Promise<Problem[]>;
