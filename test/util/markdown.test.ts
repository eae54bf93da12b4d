import { expect, test } from 'vitest';
import { codeIn, nodesIn } from '../../src/util/markdown.ts';

const linksIn = (page) =>
  [...nodesIn(page)].flatMap(({ node, line }) => (node.type === 'link' ? `${line} ${node.url}` : []));

test('a page that is read in pieces has its links on their lines, and none in its code', () => {
  // At some of these lengths the fence closes just where a piece ends.
  for (const count of [3, 98, 99, 100, 101, 102, 197, 198, 199, 350]) {
    const code = `${'[in](code.md)'.padEnd(99)}\n`.repeat(count);
    const page = `[a](a.md)\n\n\`\`\`\n${code}\`\`\`\n\n[b](b.md)\n`;
    expect(linksIn(page)).toEqual(['1 a.md', `${count + 6} b.md`]);
  }
  expect(linksIn('text\n\n[a](a.md)\n\n'.repeat(700)).at(-1)).toBe('2799 a.md');
});

test('nesting past the limit is left out, and the rest is read', () => {
  expect(linksIn(`${'- '.repeat(50_000)}[a](a.md)\n\n[b](b.md)`)).toEqual(['3 b.md']);
});

test("takes the last closed fence of a model's answer", () => {
  expect(codeIn('```\na\n```\n1. Or:\r\n````py\r\n```\r\nb\r\n````\nDone.')).toBe('```\nb\n');
  for (const bare of ['a\n\n    b\n', '```\ncut short']) expect(codeIn(bare)).toBe(bare);
});
