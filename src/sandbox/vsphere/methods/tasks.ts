import type { OperationName } from '../../account/faults.js';
import { now } from '../../account/identity.js';
import { type Change, type Step, type Tables, update } from '../../account/operations.js';
import type { Fault, Reference, Task } from '../model.js';
import { raise, VimFault } from '../soap/faults.js';
import type { Context } from '../soap/method.js';
import { childrenOf, nextId, referenceTo } from '../tree.js';

export interface Work {
  /** What happens before the last step. */
  first?: Step;
  operation: OperationName;
  /** What latencies match by. */
  name: string;
  changes: Change[];
  busyIds: string[];
  reserves?: Task['reserves'];
  result?: Task['result'];
  /** The task takes its time, and then ends with this. */
  fault?: Fault;
}

/** vCenter forgets a task ten minutes after it has ended. */
const keptMs = 10 * 60_000;
const longestName = 80;

export const injectedFailure: Fault = {
  type: 'SystemError',
  message: 'A general system error occurred: faults.json makes this task fail',
  fields: { reason: 'faults.json makes this task fail' },
};

export const runningTasks = (tables: Tables): Readonly<Task>[] => tables.tasks.where({ state: 'running' });

/** Clones may share a source, a folder and a pool. All other tasks need their objects to themselves. */
export function requireIdle(tables: Tables, ids: string[], isClone = false): void {
  const rival = runningTasks(tables).find(
    ({ busyIds, reserves }) => !(isClone && reserves) && busyIds.some((id) => ids.includes(id)),
  );
  if (rival)
    raise('TaskInProgress', 'Another task is already in progress.', { task: { type: 'Task', value: rival.id } });
}

/** The name as vCenter keeps it, if it is valid and free in that place. */
export function freeName(tables: Tables, parentId: string, given: string): string {
  const name = given.replace(/%(?!25|2f|5c)|[/\\]/gi, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  if (name === '' || name.length > longestName) {
    raise('InvalidName', `'${given}' is invalid or exceeds the maximum number of characters permitted.`, { name });
  }
  const sibling = childrenOf(tables, parentId).find((other) => other.name === name);
  const clone = runningTasks(tables).find(({ reserves }) => reserves?.parentId === parentId && reserves.name === name);
  const object = sibling ? referenceTo(sibling) : clone?.entity;
  return object ? raise('DuplicateName', `The name '${name}' already exists.`, { name, object }) : name;
}

/** Starts a task. A fault that `plan` raises is the task's, and not the call's. */
export function startTask(
  { account, tables, session }: Context,
  about: Pick<Task, 'name' | 'descriptionId' | 'entity' | 'entityName'>,
  plan: () => Work,
): Reference {
  for (const { id, state, startedAt } of tables.tasks.all()) {
    if (state !== 'running' && Date.parse(startedAt) < Date.now() - keptMs) tables.tasks.delete(id);
  }
  const task = { ...about, id: nextId(tables, 'task-'), userName: session().userName, startedAt: now() };
  try {
    const { first, operation, name, changes, busyIds, reserves, result, fault } = plan();
    const ending = update('tasks', task.id, fault ? { state: 'error', fault } : { state: 'success', result });
    tables.tasks.put({ ...task, state: 'running', busyIds, reserves });
    account.operations.schedule({ id: task.id, name }, ...(first ? [first] : []), [operation, ...changes, ending]);
  } catch (error) {
    if (!(error instanceof VimFault)) throw error;
    tables.tasks.put({ ...task, state: 'error', busyIds: [], fault: error.fault });
  }
  return { type: 'Task', value: task.id };
}
