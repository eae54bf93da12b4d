import { expect, test } from 'vitest';
import { runInShell } from '../support/docs.ts';
import { Rig } from '../support/rig.ts';

test('bash completes commands, options and their choices, and leaves the rest to file names', async () => {
  const offers = {
    ta: 'task',
    comp: 'completion',
    '-C nowhere task re': 'retry revert',
    'do "a task" --owns src --no': '--no-exam',
    'task add --proof ""': 'red-green unchanged',
    'completion ""': 'bash zsh fish',
    'task import ""': '',
  };
  const script = `eval "$(assay completion bash)"
    tab() { COMP_WORDS=(assay "$@"); COMP_CWORD=$#; _assay; echo "\${COMPREPLY[*]}"; }
    tab ${Object.keys(offers).join('\ntab ')}`;
  expect(await runInShell(new Rig(), script)).toEqual({
    code: 0,
    stdout: `${Object.values(offers).join('\n')}\n`,
    stderr: '',
  });
});
