import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import * as z from 'zod';
import type { Account } from '../account/account.js';
import { cisRoutes } from './cis.js';
import { bucketConfigRoutes, bucketRoutes } from './cos/buckets.js';
import { objectRoutes } from './cos/objects.js';
import * as errors from './error-bodies.js';
import { type App, refuse } from './http.js';
import { identityRoutes } from './iam/identities.js';
import { policyRoutes } from './iam/policies.js';
import { loginRoutes, requireToken } from './iam/tokens.js';
import { catalogRoutes } from './platform/catalog.js';
import { resourceGroupRoutes } from './platform/groups.js';
import { instanceRoutes } from './platform/instances.js';
import { resourceKeyRoutes } from './platform/keys.js';
import { searchRoutes } from './platform/search.js';
import { taggingRoutes } from './platform/tagging.js';
import { dhcpRoutes } from './power/dhcp.js';
import { imageRoutes } from './power/images.js';
import { machineRoutes } from './power/machines.js';
import { networkRoutes } from './power/networks.js';
import { sshKeyRoutes } from './power/ssh-keys.js';
import { volumeRoutes } from './power/volumes.js';
import { datacenterRoutes, workspaceRoutes } from './power/workspaces.js';
import { privateRecordRoutes, privateZoneRoutes } from './private-dns.js';
import { resolverRoutes } from './resolvers.js';
import { listenerOf, serviceApp } from './serving.js';
import { transitRoutes } from './transit.js';
import { balancerRoutes } from './vpc/balancers.js';
import { endpointGatewayRoutes } from './vpc/endpoint-gateways.js';
import { listenerRoutes } from './vpc/listeners.js';
import { memberRoutes } from './vpc/members.js';
import { poolRoutes } from './vpc/pools.js';
import { publicGatewayRoutes } from './vpc/public-gateways.js';
import { securityGroupRoutes } from './vpc/security-groups.js';
import { subnetRoutes } from './vpc/subnets.js';
import { vpcRoutes } from './vpc/vpcs.js';

type Routes = (app: App, account: Account) => void;
interface Service {
  basePath?: string;
  errorBody: errors.ErrorBody;
  /** In order: `requireToken` guards the routes that follow it. */
  routes: Routes[];
}

const requireVersion: Routes = (app) =>
  app.use((c, next) =>
    z.iso.date().safeParse(c.req.query('version')).success
      ? next()
      : refuse(400, 'missing_version', 'The version parameter must be a date'),
  );

const services = {
  IBMCLOUD_IAM_API_ENDPOINT: {
    errorBody: errors.iamError,
    routes: [loginRoutes, requireToken, identityRoutes, policyRoutes],
  },
  IBMCLOUD_RESOURCE_CATALOG_API_ENDPOINT: { errorBody: errors.controllerError, routes: [catalogRoutes] },
  IBMCLOUD_RESOURCE_CONTROLLER_API_ENDPOINT: {
    errorBody: errors.controllerError,
    routes: [requireToken, instanceRoutes, resourceKeyRoutes],
  },
  IBMCLOUD_RESOURCE_MANAGEMENT_API_ENDPOINT: {
    errorBody: errors.controllerError,
    routes: [requireToken, resourceGroupRoutes],
  },
  IBMCLOUD_GT_API_ENDPOINT: { errorBody: errors.platformError, routes: [requireToken, taggingRoutes] },
  IBMCLOUD_GS_API_ENDPOINT: { errorBody: errors.platformError, routes: [requireToken, searchRoutes] },
  IBMCLOUD_PI_API_ENDPOINT: {
    errorBody: errors.powerError,
    routes: [
      datacenterRoutes,
      requireToken,
      workspaceRoutes,
      sshKeyRoutes,
      imageRoutes,
      dhcpRoutes,
      networkRoutes,
      machineRoutes,
      volumeRoutes,
    ],
  },
  IBMCLOUD_IS_NG_API_ENDPOINT: {
    basePath: '/v1',
    errorBody: errors.vpcError,
    routes: [
      requireToken,
      requireVersion,
      vpcRoutes,
      subnetRoutes,
      publicGatewayRoutes,
      securityGroupRoutes,
      balancerRoutes,
      poolRoutes,
      listenerRoutes,
      memberRoutes,
      endpointGatewayRoutes,
    ],
  },
  IBMCLOUD_TG_API_ENDPOINT: {
    basePath: '/v1',
    errorBody: errors.vpcError,
    routes: [requireToken, requireVersion, transitRoutes],
  },
  IBMCLOUD_CIS_API_ENDPOINT: { errorBody: errors.cisError, routes: [requireToken, cisRoutes] },
  IBMCLOUD_PRIVATE_DNS_API_ENDPOINT: {
    basePath: '/v1',
    errorBody: errors.platformError,
    routes: [requireToken, privateZoneRoutes, privateRecordRoutes, resolverRoutes],
  },
  IBMCLOUD_COS_ENDPOINT: { errorBody: errors.s3Error, routes: [bucketRoutes, objectRoutes] },
  IBMCLOUD_COS_CONFIG_ENDPOINT: {
    basePath: '/v1',
    errorBody: errors.platformError,
    routes: [requireToken, bucketConfigRoutes],
  },
} satisfies Record<string, Service>;

/** Loopback URLs, by the variable that the Terraform provider reads each from. */
export type CloudEndpoints = Record<keyof typeof services, string>;

export interface Cloud {
  endpoints: CloudEndpoints;
  close(): Promise<void>;
}

async function listen(account: Account, { basePath = '', errorBody, routes }: Service) {
  const app = serviceApp(account, errorBody);
  for (const add of routes) add(app.basePath(basePath), account);
  // An idle connection that the server closes would look like a reset to a client that never retries.
  const server = createServer({ keepAliveTimeout: 0 }, listenerOf(app));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${basePath}` };
}

/** Serves IBM Cloud's APIs over the account, each service on a port of its own. */
export async function startCloud(account: Account): Promise<Cloud> {
  const running = await Promise.all(
    Object.entries(services).map(async ([variable, service]) => ({ variable, ...(await listen(account, service)) })),
  );
  return {
    endpoints: Object.fromEntries(running.map(({ variable, url }) => [variable, url])) as CloudEndpoints,
    async close() {
      for (const { server } of running) server.close().closeAllConnections();
      await Promise.all(running.map(({ server }) => once(server, 'close')));
    },
  };
}
