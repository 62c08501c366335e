import { stageNames } from '../../../stages/stages.js';
import { producersOf } from '../../engine/values.js';
import { ClusterState } from '../../state/cluster-state.js';
import type { Invocation } from '../invocation.js';
import { loadSettings } from '../load-config.js';
import { localStore } from '../open-state.js';
import { driverOf } from '../platform.js';
import { table } from '../render/table.js';

interface Node {
  name: string;
  kind: string;
  stage: string | null;
  description: string;
  needs: string[];
  follows: string[];
}

export async function graph({ options, reporter }: Invocation): Promise<void> {
  const store = localStore(options.dir);
  const driver = await driverOf(options, store);
  const steps = driver.stepsWith?.((await loadSettings(options.dir, new ClusterState(store))).settings) ?? driver.steps;
  const names = (values: readonly string[]): string[] => producersOf({ steps }, values).map(({ name }) => name);
  const nodes = steps.map(({ name, kind, stage, description, inputs, follows }) => ({
    ...{ name, kind, stage: stage ?? null, description },
    needs: names(inputs),
    follows: names(follows),
  }));
  reporter.result({ steps: nodes }, options.format === 'mermaid' ? asMermaid(nodes) : asText(nodes));
}

function asText(nodes: Node[]): string[] {
  const rows = nodes.map(({ name, kind, stage, needs, follows }) => [
    name,
    kind,
    stage ?? '-',
    [...needs, ...follows.map((step) => `(${step})`)].join(', '),
  ]);
  return table([['STEP', 'KIND', 'STAGE', 'WAITS FOR (IF IT RUNS)'], ...rows]);
}

function asMermaid(nodes: Node[]): string[] {
  const id = (name: string): string => name.replaceAll('-', '_');
  const shapes = (stage: string | null): string[] =>
    nodes
      .filter((node) => node.stage === stage)
      .map(({ name, kind }) => (kind === 'stack' ? `  ${id(name)}["${name}"]` : `  ${id(name)}(["${name}"])`));
  return [
    'flowchart TD',
    ...shapes(null),
    ...stageNames
      .filter((stage) => shapes(stage).length > 0)
      .flatMap((stage) => [
        `  subgraph stage_${id(stage)}["${stage}"]`,
        ...shapes(stage).map((line) => `  ${line}`),
        '  end',
      ]),
    ...nodes.flatMap(({ name, needs, follows }) => [
      ...needs.map((step) => `  ${id(step)} --> ${id(name)}`),
      ...follows.map((step) => `  ${id(step)} -.-> ${id(name)}`),
    ]),
  ];
}
