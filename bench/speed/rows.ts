import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Sandbox } from '../../src/sandbox/host/client.js';
import type { Start, Trial } from '../support/trial.js';
import { baselineDestroy, baselineInstall } from './baseline.js';

/** Times are simulated seconds. */
export interface Row extends Start {
  title: string;
  /** The cloud's own operations that no order can overlap. */
  floor: Record<string, number>;
  target?: number;
  /** Brings the account to the starting line, unmeasured. */
  setUp?(trial: Trial): Promise<unknown>;
  command: string[];
  baseline?(trial: Trial, sandbox: Sandbox): Promise<() => Promise<void>>;
}

const workspaceGuid = '3f1c2b9e-5d47-4a60-9c18-7be2d0a4c6f5';
const machinesAndPools = { machines: 480, lease: 120, 'two pools': 208 };

export const rows: Record<string, Row> = {
  new: {
    title: 'New workspace',
    floor: { workspace: 180, image: 1200, ...machinesAndPools },
    target: 2300,
    command: ['create', 'cluster', '--no-wait'],
    baseline: baselineInstall,
  },
  shared: {
    title: 'Existing workspace, image shared',
    floor: { DHCP: 360, ...machinesAndPools },
    target: 1260,
    changes: { 'platform.powervs.serviceInstanceGUID': workspaceGuid },
    // An earlier cluster leaves the image behind.
    async setUp(trial) {
      await writeFile(join(trial.dir, 'installer.yaml'), 'image: shared\n');
      await trial.installer('create', 'cluster', '--stage', 'network');
      await trial.installer('destroy', 'cluster');
    },
    command: ['create', 'cluster', '--no-wait'],
    baseline: (trial, sandbox) => baselineInstall(trial, sandbox, workspaceGuid),
  },
  destroy: {
    title: '`destroy cluster`',
    floor: { machines: 90, DHCP: 120, workspace: 180 },
    target: 520,
    setUp: (trial) => trial.installer('create', 'cluster'),
    command: ['destroy', 'cluster'],
    baseline: baselineDestroy,
  },
  vsphere: {
    title: 'vSphere',
    fixture: 'vsphere',
    // The bootstrap machine is the clone of a clone, which keeps its config out of Terraform's state.
    floor: { 'bootstrap source': 67, 'bootstrap machine': 70 },
    command: ['create', 'cluster', '--no-wait'],
  },
  'vsphere-destroy': {
    title: 'vSphere, `destroy cluster`',
    fixture: 'vsphere',
    floor: { machines: 8, volumes: 5 },
    setUp: (trial) => trial.installer('create', 'cluster'),
    command: ['destroy', 'cluster'],
  },
};
