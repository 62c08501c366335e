import type { Command, Option } from 'commander';
import { type Entry, platforms } from '../../stages/platforms.js';
import { stageNames } from '../../stages/stages.js';
import { lifecycles } from '../config/types.js';
import { wordsOf } from './help.js';

const fileNames = '/';

/** What may follow a flag that has no fixed choices, by the placeholder in its help. */
const valuesByPlaceholder: Record<string, string[]> = {
  path: [fileNames],
  stage: stageNames,
  stages: stageNames,
  'stage=mode': stageNames.flatMap((stage) => lifecycles.map((mode) => `${stage}=${mode}`)),
  ...Object.fromEntries(Object.values<Entry>(platforms).flatMap(({ completions = {} }) => Object.entries(completions))),
};

const valuesOf = ({ argChoices, flags }: Option): string[] =>
  argChoices ?? valuesByPlaceholder[/<(.+)>/.exec(flags)?.[1] ?? ''] ?? [];

const everyCommand = (command: Command): Command[] => [command, ...command.commands.flatMap(everyCommand)];
const placeOf = (command: Command): string => ['installer', ...wordsOf(command)].join(' ');
const flagsOf = (command: Command | null): Option[] =>
  command ? [...command.options, ...flagsOf(command.parent)] : [];

/** A function for both shells. Given the words before the cursor, it sets `offer` to those that may come next. */
function offerFunction(program: Command): string {
  const commands = everyCommand(program);
  const offers = commands.flatMap((command) => {
    const flags = flagsOf(command).filter(({ hidden }) => !hidden);
    const words = [
      ...command.commands.map((child) => child.name()),
      ...command.registeredArguments.flatMap(({ argChoices }) => argChoices ?? []),
      ...flags.map(({ long }) => long),
      '--help',
    ];
    return [
      `'${placeOf(command)}:') offer='${words.join(' ')}' ;;`,
      ...command.options
        .filter(({ required }) => required)
        .map((flag) => `'${placeOf(command)}'*':${flag.long}') offer='${valuesOf(flag).join(' ')}' ;;`),
    ];
  });
  const valued = commands.flatMap(({ options }) => options.filter(({ required }) => required).map(({ long }) => long));
  return `_installer_offer() {
  local place=installer flag= word
  for word in "$@"; do
    if [ -n "$flag" ]; then flag=; continue; fi
    case $word in ${[...new Set(valued)].join('|')}) flag=$word ;; esac
    case "$place $word" in ${commands.map((command) => `'${placeOf(command)}'`).join('|')}) place="$place $word" ;; esac
  done
  case "$place:$flag" in
    ${offers.join('\n    ')}
  esac
}`;
}

// Bash also breaks COMP_WORDS at "=" and ":", so the line is split here, and only what follows the last "=" is replaced.
const bash = `_installer() {
  local line=\${COMP_LINE:0:COMP_POINT} offer= before
  local current=\${line##* }
  read -ra before <<< "\${line% *}"
  if [[ $current == --*=* ]]; then before+=("\${current%%=*}"); current=\${current#*=}; fi
  _installer_offer "\${before[@]:1}"
  COMPREPLY=()
  [[ $offer == ${fileNames} ]] || COMPREPLY=($(compgen -W "$offer" -- "$current"))
  [[ $current != *=* ]] || COMPREPLY=("\${COMPREPLY[@]#*=}")
}
complete -o default -F _installer installer`;

const zsh = `_installer() {
  local offer=
  local -a before=("\${(@)words[2,CURRENT-1]}")
  if compset -P 1 '--*='; then before+=("\${IPREFIX%=}"); fi
  _installer_offer "\${before[@]}"
  if [[ $offer == ${fileNames} ]]; then _files; else compadd -- \${=offer}; fi
}
if [[ $funcstack[1] == _installer ]]; then _installer "$@"; else compdef _installer installer; fi`;

/** A script that needs no call back into the program, so that completing is instant. */
export function completionScript(program: Command, shell: 'bash' | 'zsh'): string {
  const parts = shell === 'zsh' ? ['#compdef installer', offerFunction(program), zsh] : [offerFunction(program), bash];
  return `${parts.join('\n')}\n`;
}
