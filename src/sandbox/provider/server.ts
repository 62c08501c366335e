import { setMaxListeners } from 'node:events';
import { createServer, type Server as Listener, type Socket } from 'node:net';
import { type handleUnaryCall, Server, ServerCredentials } from '@grpc/grpc-js';
import { failure, Lifecycle } from './lifecycle.js';
import { type Call, method, providerService, type Request, schemaReply } from './protocol.js';
import { providerShape } from './schema.js';
import { Session, type Surroundings } from './session.js';
import { validate } from './validate.js';
import { unpack, type Values } from './values.js';

const SETTINGS = ['ibmcloud_api_key', 'region', 'zone', 'max_retries', 'visibility'];

const controllerService = { Shutdown: method('/plugin.GRPCController/Shutdown', [{}, {}]) };

/**
 * A listener that speaks for the provider. Only its connection ties a provider's configuration to its
 * later calls, so each connection gets a gRPC server of its own.
 */
export function createProvider(surroundings: Surroundings): Listener {
  return createServer((socket) => serve(socket, surroundings));
}

/** The environment that makes Terraform use the provider which this process serves on a Unix socket. */
export function reattachEnvironment(socketPath: string): Record<string, string> {
  // Without `Test`, Terraform would kill the process when it is done.
  const provider = { Protocol: 'grpc', ProtocolVersion: 5, Pid: process.pid, Test: true };
  const address = { Network: 'unix', String: socketPath };
  return { TF_REATTACH_PROVIDERS: JSON.stringify({ 'ibm-cloud/ibm': { ...provider, Addr: address } }) };
}

function serve(socket: Socket, surroundings: Surroundings): void {
  const stopper = new AbortController();
  setMaxListeners(0, stopper.signal);
  const stop = (): void => stopper.abort(new Error('context canceled'));
  const handlers = Object.entries(calls(surroundings, stopper.signal, stop));
  const server = new Server({ 'grpc.enable_channelz': 0 });
  server.addService(providerService, Object.fromEntries(handlers.map(([call, answer]) => [call, unary(answer)])));
  server.addService(controllerService, { Shutdown: unary(() => ({})) });
  socket.on('error', stop).on('close', () => {
    stop();
    server.forceShutdown();
  });
  server.createConnectionInjector(ServerCredentials.createInsecure()).injectConnection(socket);
}

type Answer = (request: Request) => object | Promise<object>;

function unary(answer: Answer): handleUnaryCall<Request, object> {
  return async ({ request }, reply) => {
    try {
      reply(null, await answer(request));
    } catch (error) {
      reply(null, { diagnostics: failure(error) });
    }
  };
}

function calls(surroundings: Surroundings, stopped: AbortSignal, stop: () => void): Record<Call, Answer> {
  let session = new Session(surroundings, {}, stopped);
  return {
    GetSchema: () => schemaReply,
    PrepareProviderConfig: ({ config }) => ({
      config,
      diagnostics: validate(providerShape, SETTINGS, unpack(config) ?? {}),
    }),
    Configure({ config }) {
      session = new Session(surroundings, settingsOf(unpack(config) ?? {}, surroundings), stopped);
      return {};
    },
    ValidateResourceTypeConfig: ({ type, config }) => new Lifecycle(type).validate(unpack(config) ?? {}),
    UpgradeResourceState: ({ type, raw }) => new Lifecycle(type).upgrade(JSON.parse(raw.json.toString()) as Values),
    ReadResource: ({ type, prior }) => new Lifecycle(type).read(session, unpack(prior)),
    PlanResourceChange: ({ type, prior, config }) => new Lifecycle(type).plan(session, unpack(prior), unpack(config)),
    ApplyResourceChange: ({ type, prior, planned }) =>
      new Lifecycle(type).apply(session, unpack(prior), unpack(planned)),
    ImportResourceState: ({ type, id }) => new Lifecycle(type).import(session, id),
    Stop() {
      stop();
      return {};
    },
  };
}

/** The provider block beats the environment, which beats the default. */
function settingsOf(config: Values, { env }: Surroundings): Values {
  const settings: Values = {};
  for (const name of SETTINGS) {
    const rule = providerShape.rules[name];
    settings[name] = config[name] || rule?.envDefault?.map((key) => env[key]).find(Boolean) || rule?.default || null;
  }
  if (settings.visibility !== 'public') throw new Error("The sandbox's provider implements only the public visibility");
  return settings;
}
