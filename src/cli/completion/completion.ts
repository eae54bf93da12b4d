// Each shell's script asks `assay complete`, which walks the command tree. So a saved script never goes out of date.
import { type Command, Help } from 'commander';
import { print } from '../ui/output.ts';

type Candidate = [word: string, description?: string];

/** Where there is no candidate, each offers file names. */
const SCRIPTS = {
  bash: `_assay() {
  COMPREPLY=($(assay complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" | cut -f1))
}
complete -o default -F _assay assay`,
  zsh: `_assay() {
  local -a found=(\${(f)"$(assay complete -- "\${(@)words[2,CURRENT]}" | tr '\\t' :)"})
  if (( $#found )); then _describe assay found; else _files; fi
}
compdef _assay assay`,
  fish: `function __assay
  set -l typed (commandline -opc)
  set -l last (commandline -ct)
  assay complete -- $typed[2..-1] "$last" | string match '*'; or __fish_complete_path "$last"
end
complete -c assay -f -a '(__assay)'`,
};

const help = Object.assign(new Help(), { showGlobalOptions: true });

export function printScript(shell: keyof typeof SCRIPTS): void {
  print(SCRIPTS[shell]);
}

export function printCandidates(program: Command, words: string[]): void {
  const last = words.at(-1) ?? '';
  for (const candidate of candidates(program, words.slice(0, -1), last)) {
    if (candidate[0].startsWith(last)) print(candidate.join('\t'));
  }
}

function candidates(command: Command, [word, ...rest]: string[], last: string): Candidate[] {
  const options = [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
  if (word !== undefined) {
    const option = options.find(({ long, short }) => word === long || word === short);
    if (!option?.required)
      return candidates(command.commands.find((sub) => sub.name() === word) ?? command, rest, last);
    return rest.length > 0 ? candidates(command, rest.slice(1), last) : choicesOf(option);
  }
  if (last.startsWith('-')) return options.map(({ long, short = '', description }) => [long ?? short, description]);
  return [
    ...help.visibleCommands(command).map((sub): Candidate => [sub.name(), sub.description()]),
    ...command.registeredArguments.flatMap(choicesOf),
  ];
}

function choicesOf({ argChoices = [] }: { argChoices?: string[] }): Candidate[] {
  return argChoices.map((choice) => [choice]);
}
