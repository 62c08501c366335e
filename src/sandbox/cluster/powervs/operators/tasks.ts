import type { Task } from '../../operators.js';
import { checkRoutes, publishWildcard, reconcileIngressBalancer } from './ingress.js';
import { reconcileMasters, reconcileWorkers } from './machines.js';
import { registerMasters } from './members.js';
import { initialiseNodes } from './nodes.js';
import { reconcileRegistry } from './registry.js';
import type { Context } from './task.js';
import { provisionVolumes } from './volumes.js';

export const tasks: Task<Context>[] = [
  {
    name: 'node initialisation',
    operator: 'cloud-controller-manager',
    from: 'joining',
    once: true,
    holdsBack: (_phase, state) => state !== 'done',
    run: initialiseNodes,
  },
  { name: 'masters', operator: 'machine-api', from: 'serving', once: true, run: reconcileMasters },
  {
    name: 'pool members',
    operator: 'machine-api',
    from: 'serving',
    // In real time the masters are in the pools well before bootstrap ends.
    holdsBack: (phase, state) => phase === 'serving' && state === 'waiting',
    run: registerMasters,
  },
  { name: 'workers', operator: 'machine-api', from: 'serving', run: reconcileWorkers },
  { name: 'ingress balancer', operator: 'ingress', from: 'serving', run: reconcileIngressBalancer },
  { name: 'wildcard record', operator: 'ingress', from: 'serving', run: publishWildcard },
  { name: 'routes', operator: 'ingress', from: 'independent', run: checkRoutes },
  { name: 'registry storage', operator: 'image-registry', from: 'bootstrapped', run: reconcileRegistry },
  { name: 'volumes', operator: 'storage', from: 'independent', once: true, run: provisionVolumes },
];
