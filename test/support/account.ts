import { Account } from '../../dist/src/sandbox/account/account.js';
import { stopSandbox } from '../../dist/src/sandbox/host/client.js';

/** Reads or changes a sandbox's tables behind the installer's back. It is their only writer, and so is stopped first. */
export async function inTables(sandboxDir, use) {
  await stopSandbox(sandboxDir);
  const account = Account.open(sandboxDir, { speed: 1000 });
  try {
    return use(account.tables);
  } finally {
    account.close();
  }
}
