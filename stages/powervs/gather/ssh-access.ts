import * as z from 'zod';
import { ExitCode, InstallerError } from '../../../src/errors.js';
import { sshAccessKey } from '../../../src/gather/open-port.js';
import { unlessGone } from '../../../src/ibm/api/errors.js';
import type { VpcClient } from '../../../src/ibm/api/vpc.js';
import { toJson } from '../../../src/json.js';
import { readJson } from '../../../src/state/read-json.js';
import { minutes, NotYet, type Pace, seconds, waitUntil } from '../../../src/wait.js';
import type { Session } from '../declare.js';

export const sshPort = 22;
/** Machine API adds the masters to every pool but the one with this name. */
const poolName = 'bootstrap-node';

const accessSchema = z.object({
  infraId: z.string(),
  region: z.string(),
  balancerId: z.string(),
  groupId: z.string(),
  source: z.string(),
  bootstrapAddress: z.string(),
});
export type SshAccess = z.infer<typeof accessSchema>;

type Owner = Pick<Session, 'state' | 'ibm'>;

const rulesOf = ({ infraId, source, bootstrapAddress }: SshAccess) => [
  { name: `${infraId}-ssh-in`, direction: 'inbound', remote: { cidr_block: source } },
  { name: `${infraId}-ssh-out`, direction: 'outbound', remote: { cidr_block: `${bootstrapAddress}/32` } },
];

/** `--timeout` is meant for the cluster, and must not cut closing short. */
const patiently = (pace: Pace, limitMs: number, check: () => Promise<true | NotYet>): Promise<true> =>
  waitUntil(
    { ...pace, timeoutMs: undefined },
    { everyMs: seconds(5), limitMs, exitCode: ExitCode.infrastructure },
    check,
  );

const untilIdle = (vpc: VpcClient, { balancerId }: SshAccess, pace: Pace): Promise<true> =>
  patiently(pace, minutes(15), async () => {
    const balancer = await vpc.balancers.get(balancerId);
    return balancer?.provisioning_status.endsWith('_pending') ? new NotYet(`load balancer ${balancer.name}`) : true;
  });

/** Leads the balancer's port 22 to the bootstrap machine, for one source. No stack knows these parts, so none sees drift. */
export async function openSshAccess({ state, ibm }: Owner, access: SshAccess, pace: Pace): Promise<void> {
  const { balancerId, groupId, bootstrapAddress: address } = access;
  const vpc = (await ibm()).vpc(access.region);
  const [listeners, pools] = [vpc.listeners(balancerId), vpc.pools(balancerId)];
  const isListener = ({ port }: { port: number }): boolean => port === sshPort;
  const isPool = ({ name }: { name: string }): boolean => name === poolName;
  if ((await listeners.list()).some(isListener) || (await pools.list()).some(isPool)) {
    throw new InstallerError(
      ExitCode.infrastructure,
      `The load balancer has a listener on port ${sshPort} or a pool ${poolName} that this directory did not make.`,
      { next: 'Remove them, and run the same command again.' },
    );
  }
  await state.store.write(sshAccessKey, toJson(access));

  for (const rule of rulesOf(access)) {
    const body = { ...rule, protocol: 'tcp', port_min: sshPort, port_max: sshPort };
    await vpc.rules(groupId).create(body, ({ name }) => name === rule.name);
  }
  await untilIdle(vpc, access, pace);
  const health_monitor = { type: 'tcp', delay: 5, timeout: 2, max_retries: 2 };
  const members = [{ port: sshPort, target: { address } }];
  const pool = await pools.create(
    { name: poolName, protocol: 'tcp', algorithm: 'round_robin', health_monitor, members },
    isPool,
  );
  await untilIdle(vpc, access, pace);
  await listeners.create(
    { port: sshPort, protocol: 'tcp', default_pool: { id: pool.id }, idle_connection_timeout: 600 },
    isListener,
  );
  await untilIdle(vpc, access, pace);
  await waitUntil(pace, { everyMs: seconds(5), limitMs: minutes(3), exitCode: ExitCode.bootstrap }, async () => {
    const [member] = await vpc.members(balancerId, pool.id).list();
    return (
      member?.health === 'ok' ||
      new NotYet(`SSH on the bootstrap machine, which starts once it has its Ignition config`)
    );
  });
}

/** Undoes as much of `openSshAccess` as was done. The rules go first, since that shuts the port at once. */
export async function closeSshAccess({ state, ibm }: Owner, pace: Pace): Promise<void> {
  const access = await readJson(state.store, sshAccessKey, accessSchema);
  if (!access) return;
  const vpc = (await ibm()).vpc(access.region);
  const [rules, listeners, pools] = [
    vpc.rules(access.groupId),
    vpc.listeners(access.balancerId),
    vpc.pools(access.balancerId),
  ];
  for (const { id, name } of (await unlessGone(rules.list())) ?? [])
    if (rulesOf(access).some((rule) => rule.name === name)) await rules.delete(id);

  await untilIdle(vpc, access, pace);
  const pool = (await unlessGone(pools.list()))?.find(({ name }) => name === poolName);
  if (pool) {
    const listener = (await listeners.list()).find(({ default_pool }) => default_pool?.id === pool.id);
    if (listener) await listeners.delete(listener.id);
    await untilIdle(vpc, access, pace);
    await pools.delete(pool.id);
    await untilIdle(vpc, access, pace);
  }
  await state.store.remove(sshAccessKey);
}
