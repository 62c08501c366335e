import * as z from 'zod';
import { ExitCode } from '../../errors.js';
import { minutes, NotYet, type Pace, seconds, silently, waitUntil } from '../../wait.js';
import { noAnswer } from './errors.js';
import { read, readAll } from './properties.js';
import type { Service, Soap } from './soap.js';
import type { Transport } from './transport.js';
import { type Elements, element, localizedFault, type Ref, ref, text } from './xml.js';

const info = z.object({
  /** Such as `VirtualMachine.clone`. */
  descriptionId: text,
  state: text,
  error: localizedFault.optional(),
  result: z.unknown().optional(),
  reason: element({ userName: text.optional() }),
});
export type Task = z.infer<typeof info> & Ref;
export type Tasks = ReturnType<typeof tasksClient>;

const isUnfinished = ({ state }: z.infer<typeof info>): boolean => state === 'queued' || state === 'running';

export function tasksClient(transport: Transport, soap: Soap) {
  const { signal, interval } = transport.connection;
  const quietly = silently({ signal, interval });

  /** Its result, or the fault that it ended with. */
  const outcome = (task: Ref, what: string, pace = quietly, service?: Service) =>
    waitUntil(pace, { everyMs: seconds(1), limitMs: minutes(60), exitCode: ExitCode.infrastructure }, async () => {
      const now = (await read(soap, task, { info }, service))?.info;
      if (now && isUnfinished(now)) return new NotYet(what);
      return now ?? { result: undefined, error: { type: noAnswer, message: 'vCenter has lost its task' } };
    });

  return {
    outcome,

    /** Calls a method that starts a task, and waits for its result. A call whose reply is lost is made again. */
    async run(
      what: string,
      [target, method, args]: [Ref, string, Elements],
      { pace, service }: { pace?: Pace; service?: Service } = {},
    ): Promise<unknown> {
      const task = await soap.run(({ call }) => call(target, method, args, ref, service));
      const { result, error } = await outcome(task, what, pace, service && { ...service, path: '/sdk' });
      if (error) throw transport.failure(what, error.message, error.type);
      return result;
    },

    async unfinished(tasks: Ref[]): Promise<Task[]> {
      const all = await readAll(soap, tasks, { info });
      return all.map(({ info: details, ...task }) => ({ ...details, ...task })).filter(isUnfinished);
    },
  };
}
