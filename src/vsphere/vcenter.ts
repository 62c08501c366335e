import { inventoryClient } from './api/inventory.js';
import { machinesClient } from './api/machines.js';
import { soapSession } from './api/soap.js';
import { storageClient } from './api/storage.js';
import { tagsClient } from './api/tags.js';
import { tasksClient } from './api/tasks.js';
import { type Connection, Transport } from './api/transport.js';

export type Vcenter = ReturnType<typeof connectVcenter>;

/** Clients for one vCenter. Nothing is sent until one of them is called. */
export function connectVcenter(connection: Connection) {
  const transport = new Transport(connection);
  const soap = soapSession(transport);
  const tasks = tasksClient(transport, soap);
  const tags = tagsClient(transport);
  return {
    server: connection.server,
    /** Fails unless the vCenter is one that OpenShift supports, and takes the login. Gives the user's name there. */
    login: () => soap.run(async ({ session }) => session.userName),
    close: () => transport.close(() => Promise.all([soap.end(), tags.end()])),
    inventory: inventoryClient(soap, tasks),
    machines: machinesClient(soap, tasks),
    storage: storageClient(transport, soap, tasks),
    tags,
    tasks,
  };
}
