import { minutes } from '../wait.js';
import { hasStatus } from './api/errors.js';
import type { IbmCloud } from './cloud.js';

/** From the request: about three minutes to become active, as many for the Power API to hear of it, and a margin. */
const openingMs = minutes(10);

/** Whether the Power API may have refused a call only because it does not know the workspace yet. */
export async function isStillOpening(cloud: IbmCloud, guid: string, error: unknown): Promise<boolean> {
  if (!hasStatus(error, 403, 404)) return false;
  const workspace = await cloud.resources.instance(guid);
  return Date.now() - Date.parse(workspace?.created_at ?? '') < openingMs;
}
