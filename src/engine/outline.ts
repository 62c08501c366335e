import * as z from 'zod';
import { parseJson, toJson } from '../json.js';
import type { ClusterState } from '../state/cluster-state.js';
import type { Step } from './steps.js';

const key = 'steps/outline.json';

const outlineSchema = z.array(
  z.object({
    name: z.string(),
    kind: z.enum(['stack', 'task']),
    stage: z.string().optional(),
    afterBootstrap: z.enum(['removed', 'handed-over']).optional(),
  }),
);

/** Records which steps this cluster has. That depends on its config and assets, which `status` then need not read. */
export async function saveOutline({ store }: ClusterState, steps: readonly Step[]): Promise<void> {
  const content = toJson(outlineSchema.parse(steps));
  if ((await store.read(key))?.toString() !== content) await store.write(key, content);
}

export async function readOutline({ store }: ClusterState): Promise<z.infer<typeof outlineSchema>> {
  return parseJson((await store.read(key)) ?? '', outlineSchema) ?? [];
}
