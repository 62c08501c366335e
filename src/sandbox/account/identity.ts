import { randomBytes, randomUUID } from 'node:crypto';
import type { Named } from './model.js';

export const accountId = '5a4db0c5a4db0c5a4db0c5a4db0c5a4d';
export const ownerIamId = 'IBMid-SANDBOX000';

export const hex = (length: number): string => randomBytes(length).toString('hex').slice(0, length);
export const newApiKey = (): string => randomBytes(33).toString('base64url');
export const now = (): string => new Date().toISOString();

export const named = (name: string, id: string = randomUUID()): Named => ({ id, name, createdAt: now() });

/** VPC IDs are a UUID behind a code for the region or zone. */
export const vpcId = (): string => `r006-${randomUUID()}`;

export const crn = (service: string, location: string, instance: string, type = '', id = ''): string =>
  `crn:v1:bluemix:public:${service}:${location}:a/${accountId}:${instance}:${type}:${id}`;

/** The CRN of something inside a service instance. */
export const childCrn = (instanceCrn: string, type: string, id: string): string =>
  `${instanceCrn.slice(0, -1)}${type}:${id}`;
