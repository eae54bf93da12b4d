import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readChecklist } from '../../src/tasks/checklist.ts';
import { Rig } from '../support/rig.ts';

const BACKLOG = `## Parser

- [ ] Parse weeks
  Like 2024-W05.
  - [x] read the standard
  - [ ] reject week 54

  \`\`\`md
  # no heading
  \`\`\`
- [x] Parse months
  - [ ] a step of what is done
- [ ] ~~Parse eras~~
- [ ] Add tests

Some prose, with a [link](x).
- [x](https://example.com) is a link too

<!--
- [ ] Not yet
-->
\`\`\`
- [ ] An example
\`\`\`

Command line
------------
- [ ] Add tests
`;
const PROMPTS = [
  'Parse weeks\nLike 2024-W05.\n- [x] read the standard\n- [ ] reject week 54\n\n```md\n# no heading\n```\n\nListed under: Parser',
  'Add tests\n\nListed under: Parser',
  'Add tests\n\nListed under: Command line',
];
const open = (page) => readChecklist(page, 'TODO.md').flatMap(({ isDone, prompt }) => (isDone ? [] : prompt));

test('a checklist gives the same tasks however it was typed and saved', () => {
  const way = fc.record({
    bullet: fc.constantFrom('- ', '* ', '+ ', '• ', '– ', '1. ', '12) ', '-', '-\t', '-\u00a0', ''),
    box: fc.constantFrom('[ ]', '[]', '[  ]', '[\u00a0]', '\\[ \\]', '☐'),
    tick: fc.constantFrom('[x]', '[X]', '[✓]', '[-]', '☑'),
    indent: fc.constantFrom('  ', '    ', '\t', '\u00a0\u00a0'),
    end: fc.constantFrom('\n', '\r\n', '\r', ' \n'),
    title: fc.constantFrom('', '# Backlog\n\n', 'Backlog\n=======\n', 'My backlog\n', '---\ntags: todo\n---\n', '\n\n'),
    gap: fc.constantFrom('', '\n', '\n\n'),
  });
  const sameTasks = fc.property(way, ({ bullet, box, tick, indent, end, title, gap }) => {
    const page = BACKLOG.replace(/^- \[([ x])\] /gm, (_, mark) => `${gap}${bullet}${mark === 'x' ? tick : box} `);
    expect(open((title + page.replace(/^ {2}/gm, indent)).replaceAll('\n', end))).toEqual(PROMPTS);
  });
  fc.assert(sameTasks, { seed: 16, numRuns: 150 });
});

test('neither a title nor front matter is a heading of its tasks', () => {
  for (const top of ['# Backlog\n', '---\ntags: todo\n---\n'])
    expect(open(`${top}- [ ] One\n[1] A note\n`)).toEqual(['One\n[1] A note']);
});

test.each([
  ['- Parse weeks\n', 'has no checklist item'],
  ['- [ ] One\n\n> - [ ] Two\n', 'this box is not in a list'],
  ['- [/] Parse weeks\n', '[/] is neither open nor done'],
  ['- [ ] One\n```\n- [ ] Two\n', 'this code block never ends'],
  ['- [ ] One\n<!--\n- [ ] Two\n', 'this comment never ends'],
  ['- [ ] One\n'.repeat(100_001), 'over 1,000,000 characters'],
])('a checklist that could be misread names the cause (%#)', (page, message) => {
  expect(() => open(page)).toThrow(message);
});

test('importing it again adds only what is new, also after items were moved, ticked or annotated', async () => {
  const rig = Rig.repo();
  const imported = async (page, ...options) => {
    const { tasks, known } = await rig.json(
      'task',
      'import',
      join(rig.folder('notes', { TODO: page }), 'TODO'),
      ...options,
    );
    return [tasks, known].map((some) => some.map(({ id, priority }) => `${id}:${priority}`).join());
  };
  expect(await imported(`\ufeff${BACKLOG.replaceAll('\n', '\r\n')}`, '--priority', '2')).toEqual([
    't1:2,t2:2,t3:2',
    '',
  ]);
  const edited =
    '## Docs\n- [ ] Add tests\n## Parser\n- [x] Add tests\n## Doing\n* [ ] Parse  weeks\n  Soon.\n## Command line\n- [ ] Add tests\n';
  expect(await imported(edited)).toEqual(['t4:0', 't1:2,t3:2']);
});
