import { type Command, Help } from 'commander';

/** By command, without the program's name. */
export const examples: Record<string, string[]> = {
  '': ['create install-config --dir demo', 'create cluster --dir demo --sandbox', 'destroy cluster --dir demo'],
  'create install-config': [
    'create install-config --dir demo',
    'create install-config --name demo --base-domain example.com --zone dal10 --resource-group Default --pull-secret-file pull-secret.json --ssh-key-file ~/.ssh/id_ed25519.pub',
  ],
  'create manifests': ['create manifests --dir demo'],
  'create ignition-configs': ['create ignition-configs --dir demo'],
  'create cluster': [
    'create cluster --dir demo --sandbox',
    'create cluster --stage network --stage security',
    'create cluster --no-wait --json',
  ],
  'wait-for bootstrap-complete': ['wait-for bootstrap-complete --timeout 1h'],
  'wait-for install-complete': ['wait-for install-complete --timeout 1h'],
  'destroy bootstrap': ['destroy bootstrap --dir demo'],
  'destroy cluster': ['destroy cluster --dry-run', 'destroy cluster --infra-id demo-x7k2p --yes'],
  'gather bootstrap': ['gather bootstrap', 'gather bootstrap --ssh-from 203.0.113.10/32 --key ~/.ssh/id_ed25519'],
  validate: ['validate --dir demo --offline'],
  plan: ['plan --stage security'],
  synth: ['synth --stage network --out terraform'],
  status: ['status --json'],
  output: ['output vpc_id'],
  graph: ['graph --format mermaid'],
  schema: ['schema > installer.schema.json'],
  completion: ['completion bash > ~/.local/share/bash-completion/completions/installer'],
  'sandbox inventory': ['sandbox inventory --dir demo --json'],
};

/** The words that lead to a command, without the program's name. */
export const wordsOf = (command: Command): string[] =>
  command.parent ? [...wordsOf(command.parent), command.name()] : [];

const twoColumnWidth = 80;

/** Set this up before adding commands, which copy it. */
export function configureHelp(program: Command): Command {
  return program
    .configureHelp({
      showGlobalOptions: true,
      minWidthToWrap: 20,
      formatItem(term, termWidth, description, help) {
        if ((help.helpWidth ?? twoColumnWidth) >= twoColumnWidth)
          return Help.prototype.formatItem.call(help, term, termWidth, description, help);
        return `  ${term}\n${Help.prototype.formatItem.call(help, '', 0, description, help)}`;
      },
    })
    .addHelpText('afterAll', ({ command }) => {
      const lines = examples[wordsOf(command).join(' ')]?.map((example) => `  installer ${example}`);
      return lines ? ['', 'Examples:', ...lines].join('\n') : '';
    });
}
