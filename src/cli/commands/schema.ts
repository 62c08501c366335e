import * as z from 'zod';
import { stageNames } from '../../../stages/stages.js';
import { settingsSchema } from '../../config/settings.js';
import type { Invocation } from '../invocation.js';

/** Prints installer.yaml's JSON Schema, in the draft that editors support best. */
export async function schema({ reporter }: Invocation): Promise<void> {
  const document = z.toJSONSchema(settingsSchema(stageNames), {
    target: 'draft-7',
    io: 'input',
    override({ jsonSchema }) {
      // Our reader refuses the unknown keys that zod alone would drop.
      if (jsonSchema.type === 'object') jsonSchema.additionalProperties ??= false;
    },
  });
  reporter.result(document, [JSON.stringify(document, null, 2)]);
}
