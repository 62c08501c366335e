import { connectIbm } from '../../dist/src/ibm/cloud.js';

/** Changes the account behind the installer's back. */
export function byHand(dir, change) {
  return dir.withSandbox(async ({ apiKey, endpoints }) => {
    const cloud = await connectIbm({ apiKey, endpoints, signal: new AbortController().signal, interval: () => 20 });
    return change(cloud);
  });
}
