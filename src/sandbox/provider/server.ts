import { setMaxListeners } from 'node:events';
import { createServer, type Server as Listener, type Socket } from 'node:net';
import { type handleUnaryCall, Server, ServerCredentials } from '@grpc/grpc-js';
import { failure, Lifecycle } from './lifecycle.js';
import { type Call, method, providerService, type Request, schemaReplyOf } from './protocol.js';
import { type Provider, type ProviderName, providers } from './providers.js';
import type { Session, Surroundings } from './session.js';
import { validate } from './validate.js';
import { at, unpack, type Values } from './values.js';

const controllerService = { Shutdown: method('/plugin.GRPCController/Shutdown', [{}, {}]) };

/**
 * A listener that speaks for the provider. Only its connection ties a provider's configuration to its
 * later calls, so each connection gets a gRPC server of its own.
 */
export function createProvider(surroundings: Surroundings, name: ProviderName = 'ibm'): Listener {
  let loading: Promise<Loaded> | undefined;
  return createServer((socket) => {
    loading ??= providers[name].load().then(({ provider }) => ({ provider, schema: schemaReplyOf(provider.shapes) }));
    serve(socket, loading, surroundings);
  });
}

interface Loaded {
  provider: Provider;
  schema: object;
}

/** The environment that makes Terraform use the providers which this process serves on these Unix sockets. */
export function reattachEnvironment(sockets: Partial<Record<ProviderName, string>>): Record<string, string> {
  // Without `Test`, Terraform would kill the process when it is done.
  const plugin = { Protocol: 'grpc', ProtocolVersion: 5, Pid: process.pid, Test: true };
  const attached = Object.entries(sockets).map(([name, path]) => [
    providers[name as ProviderName].source.toLowerCase(),
    { ...plugin, Addr: { Network: 'unix', String: path } },
  ]);
  return { TF_REATTACH_PROVIDERS: JSON.stringify(Object.fromEntries(attached)) };
}

function serve(socket: Socket, loading: Promise<Loaded>, surroundings: Surroundings): void {
  const stopper = new AbortController();
  setMaxListeners(0, stopper.signal);
  const stop = (): void => stopper.abort(new Error('context canceled'));
  const answers = loading.then((loaded) => calls(loaded, surroundings, stopper.signal, stop));
  const handlers = Object.keys(providerService).map((call) => [
    call,
    unary(async (request) => (await answers)[call as Call](request)),
  ]);
  const server = new Server({ 'grpc.enable_channelz': 0 });
  server.addService(providerService, Object.fromEntries(handlers));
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

function calls(
  { provider, schema }: Loaded,
  surroundings: Surroundings,
  stopped: AbortSignal,
  stop: () => void,
): Record<Call, Answer> {
  let configured: Session | undefined;
  const session = (): Session => {
    if (!configured) throw new Error('The provider has not been configured');
    return configured;
  };
  const of = (type: string): Lifecycle => new Lifecycle(provider, type);
  return {
    GetSchema: () => schema,
    PrepareProviderConfig: ({ config }) => ({
      config,
      diagnostics: validate(provider.shapes.provider, provider.settings, unpack(config) ?? {}),
    }),
    async Configure({ config }) {
      const settings = settingsOf(provider, unpack(config) ?? {}, surroundings);
      configured = await provider.configure(surroundings, settings, stopped);
      return {};
    },
    ValidateResourceTypeConfig: ({ type, config }) => of(type).validate(unpack(config) ?? {}),
    UpgradeResourceState: ({ type, raw }) => of(type).upgrade(JSON.parse(raw.json.toString()) as Values),
    ReadResource: ({ type, prior }) => of(type).read(session(), unpack(prior)),
    PlanResourceChange: ({ type, prior, config }) => of(type).plan(session(), unpack(prior), unpack(config)),
    ApplyResourceChange: ({ type, prior, planned }) => of(type).apply(session(), unpack(prior), unpack(planned)),
    ImportResourceState: ({ type, id }) => of(type).import(session(), id),
    Stop() {
      if (provider.heedsStop) stop();
      return {};
    },
  };
}

/** The provider block beats the environment, which beats the default. A nested setting goes by its last name. */
function settingsOf({ settings: paths, shapes }: Provider, config: Values, { env }: Surroundings): Values {
  const settings: Values = {};
  for (const path of paths) {
    const rule = shapes.provider.rules[path];
    const sources = [at(config, path.replace('.', '.0.')), ...(rule?.envDefault ?? []).map((key) => env[key])];
    settings[path.replace(/.*\./, '')] = sources.find((value) => (value ?? '') !== '') ?? rule?.default ?? null;
  }
  return settings;
}
