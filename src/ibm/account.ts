import { ExitCode, InstallerError } from '../errors.js';
import type { IbmCloud } from './cloud.js';

/** Logs in. With another account's key, a create would build in the wrong place and a destroy would find nothing. */
export async function checkAccount(cloud: IbmCloud, crnInAccount: string | undefined): Promise<void> {
  const actual = await cloud.accountId();
  const expected = /:a\/([^:]+):/.exec(crnInAccount ?? '')?.[1];
  if (!expected || expected === actual) return;
  throw new InstallerError(
    ExitCode.config,
    `The cluster is in account ${expected}, and the API key is of account ${actual}.`,
    {
      next: "Set IBMCLOUD_API_KEY to a key of the cluster's account.",
    },
  );
}
