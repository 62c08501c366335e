import { shellQuoted } from '../shell.js';
import type { Options } from './options.js';

const forShell = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellQuoted(word));

/** Gives each `installer ...` in a piece of advice the flags that chose this run's cluster, so that it can be pasted. */
export function withPlace(advice: string, options: Options): string {
  const values = {
    '--dir': options.dir === '.' ? undefined : options.dir,
    '--state': options.state,
    '--engine': options.engine,
    '--openshift-install': options.openshiftInstall,
    '--sandbox-dir': options.sandboxDir,
  };
  const flags = Object.entries(values).flatMap(([flag, value]) => (value ? [[flag, forShell(value)]] : []));
  if (options.sandbox) flags.push(['--sandbox']);
  return advice.replace(/`(installer [^`]+)`/g, (whole, command: string) => {
    const words = command.split(' ');
    if (words.includes('--help')) return whole;
    const platform =
      options.platform && /list clusters|--infra-id/.test(command) ? [['--platform', options.platform]] : [];
    const added = [...platform, ...flags].filter(([flag = '']) => !words.includes(flag));
    return `\`${[command, ...added.flat()].join(' ')}\``;
  });
}
