import { Argument, Command, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { defaultPlatform, platformNames, platforms } from '../../stages/platforms.js';
import { stageNames } from '../../stages/stages.js';
import { configureHelp } from './help.js';
import type { Invocation } from './invocation.js';
import { commaSeparated, duration, logLevels, type Options, positiveNumber, repeated } from './options.js';

export type Handler = (invocation: Invocation) => Promise<void>;

/** A long command tells its progress as events. A query prints one result. */
export type Start = (
  kind: 'long' | 'query',
  load: () => Promise<Handler>,
  options: Options,
  args: string[],
) => Promise<void>;

/** Declares the command line. Each command's code loads only when it runs. */
export function buildProgram(start: Start): Command {
  const titles = Object.values(platforms).map(({ title }) => title);
  const program = configureHelp(new Command('installer'))
    .description(
      `Builds the infrastructure of an OpenShift cluster on ${titles.join(' or ')} as separate Terraform stacks.`,
    )
    .version(manifest.version)
    .option('--dir <path>', 'the install directory', '.')
    .addOption(new Option('--log-level <level>', 'how much to print').choices(logLevels).default('info'))
    .option('--json', 'print a JSON document, or one event a line')
    .option('--engine <path>', 'the terraform or tofu to run')
    .option('--openshift-install <path>', 'the openshift-install to run')
    .option('--state <url>', 'keep the state at s3://bucket/prefix')
    .option('--sandbox', 'rehearse against a local, simulated cloud')
    .option('--sandbox-dir <path>', "the sandbox's account (default: sandbox/ in the install directory)")
    .option('--sandbox-speed <factor>', 'how much faster than the cloud it runs (default: 1000)', positiveNumber);

  const runs =
    (kind: 'long' | 'query') =>
    <Name extends string>(load: () => Promise<Record<NoInfer<Name>, Handler>>, name: Name) =>
      function (this: Command): Promise<void> {
        const { phase = [], ...options } = this.optsWithGlobals<Options & { phase?: string[] }>();
        return start(
          kind,
          async () => (await load())[name],
          { ...options, stage: [...(options.stage ?? []), ...phase] },
          this.args,
        );
      };
  const long = runs('long');
  const query = runs('query');
  const timeout = () => new Option('--timeout <time>', 'the limit of each wait, such as 45m').argParser(duration);
  const skipCheck = () =>
    new Option('--skip-check <names>', 'leave out these preflight checks, such as dns').argParser(commaSeparated);
  const outputs = () =>
    new Option(
      '--outputs <stage=file>',
      '`terraform output -json` of a stage that someone else made; repeatable',
    ).argParser(repeated);
  const platform = () =>
    new Option('--platform <name>', `where the directory has none (default: ${defaultPlatform})`).choices(
      platformNames,
    );
  const staged = (command: Command, what: string): Command =>
    command
      .option('--stage <stage>', `${what}; repeatable (${stageNames.join(', ')})`, commaSeparated)
      .option('--phase <stage>', 'the same as --stage', commaSeparated)
      .addOption(outputs());

  const creating = () => import('./commands/create.js');
  const create = program.command('create').description('create a cluster, or its assets');
  const configuring = create
    .command('install-config')
    .description('write install-config.yaml, asking for what the flags leave out')
    .addOption(platform())
    .option('--name <name>', "the cluster's name")
    .option('--base-domain <domain>', "the DNS zone that the cluster's names go in")
    .option('--ssh-key-file <path>', 'the public key for logging in to the nodes')
    .option('--pull-secret-file <path>', 'the pull secret, from console.redhat.com/openshift/install/pull-secret')
    .action(query(() => import('./commands/create-install-config.js'), 'createInstallConfig'));
  for (const [name, { flags }] of Object.entries(platforms))
    for (const [flag, help] of Object.entries(flags)) configuring.option(flag, `${name}: ${help}`);
  create
    .command('manifests')
    .description('write manifests/ and openshift/ for editing')
    .addOption(skipCheck())
    .action(long(creating, 'createManifests'));
  create
    .command('ignition-configs')
    .description('apply the iam stage, and write the Ignition configs for editing')
    .addOption(outputs())
    .addOption(skipCheck())
    .action(long(creating, 'createIgnitionConfigs'));
  staged(create.command('cluster'), 'apply only this stage, and do not wait')
    .description('build a cluster, or continue building it')
    .option('--lifecycle <stage=mode>', 'sync, validate, warn or ignore a stage; repeatable', repeated)
    .option('--allow-validate-fail <stages>', 'only warn if these stages have drifted', commaSeparated)
    .option('--allow-replace', 'let a changed input replace a healthy resource')
    .option('--serial', 'run one step at a time, in the listed order')
    .option('--no-wait', 'stop once the stages are applied')
    .option('--keep-bootstrap', 'do not destroy the bootstrap machine')
    .option('--restart-bootstrap', 'start a failed bootstrap again, with fresh Ignition and new machines')
    .addOption(skipCheck())
    .addOption(timeout())
    .action(long(creating, 'createCluster'));

  const waiting = () => import('./commands/wait-for.js');
  const waitFor = program.command('wait-for').description('wait for the cluster');
  waitFor
    .command('bootstrap-complete')
    .description('until it no longer needs the bootstrap machine')
    .addOption(timeout())
    .action(long(waiting, 'waitForBootstrapComplete'));
  waitFor
    .command('install-complete')
    .description('until it is ready to use')
    .addOption(timeout())
    .action(long(waiting, 'waitForInstallComplete'));

  const destroy = program.command('destroy').description('destroy a cluster, or a part of it');
  destroy
    .command('bootstrap')
    .description('take the bootstrap machine out of the load balancers and destroy it')
    .option('--force', 'even if the cluster still needs it')
    .addOption(timeout())
    .action(long(() => import('./commands/destroy-bootstrap.js'), 'destroyBootstrapCommand'));
  const destroying = () => import('./commands/destroy-cluster.js');
  staged(destroy.command('cluster'), 'destroy only this stage')
    .description('destroy all that we and the cluster made')
    .option('--dry-run', 'list what would be deleted and what kept, and why')
    .option('--yes', 'do not ask')
    .option('--infra-id <id>', 'destroy this cluster, with no install directory')
    .addOption(platform())
    .addOption(timeout())
    .action(function (this: Command) {
      return (this.opts<Options>().dryRun ? query : long)(destroying, 'destroyCluster').call(this);
    });

  program
    .command('gather')
    .description('collect what explains a failure')
    .command('bootstrap')
    .description("bundle the logs and the cloud's state, and name the likely cause")
    .option('--ssh', 'add the node logs, where this host can reach the machines')
    .option('--ssh-from <cidr>', 'add them where SSH must be opened, to this source alone')
    .option('--key <path>', "the private SSH key (default: ssh's own)")
    .action(long(() => import('./commands/gather.js'), 'gatherBootstrap'));

  program
    .command('validate')
    .description('check the config, then the account')
    .option('--offline', 'check only the config')
    .addOption(skipCheck())
    .action(query(() => import('./commands/validate.js'), 'validate'));
  staged(program.command('plan'), 'plan only this stage')
    .description('show what `create cluster` would change; exit 2 if anything')
    .action(query(() => import('./commands/plan.js'), 'plan'));
  staged(program.command('synth'), 'export only this stage')
    .description('export the stacks as plain Terraform')
    .requiredOption('--out <path>', 'the folder to write to')
    .action(long(() => import('./commands/synth.js'), 'synth'));

  program
    .command('status')
    .description('show the stages and the next command, with no cloud call')
    .action(query(() => import('./commands/status.js'), 'status'));
  program
    .command('output')
    .argument('[name]', 'print this value alone')
    .description("show the stacks' outputs")
    .action(query(() => import('./commands/output.js'), 'output'));
  program
    .command('graph')
    .description('show the steps and what each waits for')
    .addOption(new Option('--format <format>', 'how to draw it').choices(['text', 'mermaid']).default('text'))
    .addOption(platform())
    .action(query(() => import('./commands/graph.js'), 'graph'));
  program
    .command('list')
    .description('list what is in the account')
    .command('clusters')
    .description('the clusters that this installer built')
    .addOption(platform())
    .action(query(() => import('./commands/list.js'), 'listClustersCommand'));
  program
    .command('unlock')
    .description('clear the locks of runs that have died on other hosts')
    .action(query(() => import('./commands/unlock.js'), 'unlock'));

  program
    .command('schema')
    .description('print the JSON Schema of installer.yaml, for editors')
    .action(query(() => import('./commands/schema.js'), 'schema'));
  program
    .command('completion')
    .description('print a completion script for your shell')
    .addArgument(new Argument('<shell>', 'the shell').choices(['bash', 'zsh']))
    .action(async (shell: 'bash' | 'zsh') => {
      process.stdout.write((await import('./completion.js')).completionScript(program, shell));
    });

  const sandboxing = () => import('./commands/sandbox.js');
  const sandbox = program.command('sandbox').description('work with the simulated cloud');
  sandbox
    .command('serve')
    .description('keep it up, and print export lines for terraform, curl and kubectl')
    .action(query(sandboxing, 'serve'));
  sandbox.command('inventory').description("list its account's resources").action(query(sandboxing, 'inventory'));
  sandbox.command('stop').description('stop its process; the account stays').action(query(sandboxing, 'stop'));

  return program;
}
