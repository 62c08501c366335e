import { writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:https';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import type { Account } from '../account/account.js';
import type { App } from '../cloud/http.js';
import { listenerOf } from '../cloud/serving.js';
import { startNameServer } from '../dns/server.js';
import { newAuthority, newServer, tenYears } from '../openshift-install/certificates.js';
import { phpipamApp } from '../phpipam/app.js';
import type { Route } from '../proxy.js';
import { type SiteAccess, sandboxSecrets } from './access.js';
import { vcenterApp } from './app.js';
import type { ServerName } from './model.js';

export interface Site {
  access(): SiteAccess;
  /** Leads to vCenter and phpIPAM by the names that the configs gave them. */
  route: Route;
  close(): void;
}

/** Serves the account's vCenter, DNS zones and phpIPAM. The CA's file goes into `scratch`. */
export async function startSite(account: Account, scratch: string): Promise<Site> {
  const { tables } = account;
  const authority = await newAuthority('sandbox-site-ca', tenYears);
  const caFile = join(scratch, 'site-ca.pem');
  writeFileSync(caFile, authority.cert);
  const nameServer = await startNameServer(account);
  const apps: Record<ServerName['service'], App> = { vcenter: vcenterApp(account), phpipam: phpipamApp(account) };
  const servers = new Map<string, Promise<Server>>();

  async function newTlsServer({ id, service }: ServerName): Promise<Server> {
    const host = id.replace(/:\d+$/, '');
    const certificate = await newServer(authority, `CN=${service}`, [host], tenYears);
    return createServer({ ...certificate, keepAliveTimeout: 0 }, listenerOf(apps[service]));
  }

  async function serve(name: ServerName, socket: Duplex): Promise<void> {
    const server = servers.getOrInsertComputed(name.id, () => newTlsServer(name));
    (await server).emit('connection', socket);
  }

  return {
    access: () => ({
      ca: authority.cert,
      caFile,
      dnsPorts: Object.fromEntries(tables.nameServers.all().map(({ id }) => [id, nameServer.port])),
      env: { ...JSON.parse(tables.settings.get('providerVariables')?.value ?? '{}'), ...sandboxSecrets },
    }),
    route(target) {
      const name = tables.serverNames.get(target.toLowerCase());
      return name && ((socket) => void serve(name, socket).catch(() => socket.destroy()));
    },
    close: nameServer.close,
  };
}
