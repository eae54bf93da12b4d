// The lines that Assay adds to a hook. They hold no path of this machine, since a hook may be a tracked file.
import { shellWord } from '../../util/shell.ts';

export const HOOKS = ['pre-commit', 'pre-push'] as const;
export type HookName = (typeof HOOKS)[number];

/** In the project's state folder. It starts the Assay that installed the hooks, whatever PATH a git client has. */
export const LAUNCHER = 'hook-launcher';
const BEGIN = '# >>> assay (`assay hooks uninstall` removes these lines)';
const END = '# <<< assay';
const SHELL = /^#!.*\b(ba|da|k|z|a)?sh\b/;

const CALLS: Record<HookName, string[]> = {
  'pre-commit': ['"$assay_command" hooks run pre-commit || exit'],
  // Git lists the refs on standard input, which the rest of the hook may want too.
  'pre-push': [
    'assay_refs=$(cat)',
    'if [ -n "$assay_refs" ]; then',
    `  printf '%s\\n' "$assay_refs" | "$assay_command" hooks run pre-push -- "$1" || exit`,
    '  exec <<ASSAY_REFS',
    '$assay_refs',
    'ASSAY_REFS',
    'fi',
  ],
};

/** Git runs a script with no first line of this kind through the shell. */
export function isShellScript(text: string): boolean {
  return !text.includes('\0') && (!text.startsWith('#!') || SHELL.test(text));
}

/** The lines go first, since a hook may end in `exec` or `exit`. `tail` is removed along with them. */
export function withBlock(script: string, hook: HookName, tail: string[] = []): string {
  const find = [
    `assay_command="$(git rev-parse --git-common-dir)/assay/${LAUNCHER}"`,
    '[ -x "$assay_command" ] || assay_command=assay',
  ];
  // Before version 9, husky's helper runs the script afresh, so whatever stood above it would run twice.
  const head = /^(?:#!.*\n)?(?:(?:.*\n)*?\s*(?:\.|source) .*husky\.sh.*\n)?/.exec(script)?.[0] ?? '';
  return `${head}${[BEGIN, ...find, ...CALLS[hook], ...tail, END].join('\n')}\n${script.slice(head.length)}`;
}

export function withoutBlock(script: string): string {
  const [start, end] = [script.indexOf(BEGIN), script.indexOf(END)];
  if (start < 0 || end < start) return script;
  return script.slice(0, start) + script.slice(end + END.length).replace(/^\r?\n/, '');
}

export function launcherScript(command: string[]): string {
  const words = command.map(shellWord);
  const arePresent = words.map((word) => `[ -f ${word} ]`).join(' && ');
  return `#!/bin/sh\n${arePresent} && exec ${words.join(' ')} "$@"\nexec assay "$@"\n`;
}
