import type { Change } from '../../kernel/git/trees.ts';
import { type Reason, refusal } from '../../kernel/reason.ts';
import { isMarkdown } from '../documentation.ts';
import type { Omission } from '../terms.ts';
import { isFixture } from '../test-paths.ts';
import { type ChangeView, isOversized, textOf } from '../view.ts';
import { findBrokenLinks } from './doc-links.ts';
import { behindFilters } from './filtered.ts';
import { type Blob, scanSecrets } from './secrets.ts';
import { findEscapingLinks } from './symlinks.ts';
import { findTestSensing } from './under-test.ts';

/** A row of equals signs alone is also a heading's underline. */
const CONFLICT_MARKER = /^(<{7}|>{7}) \S/;

export async function runGates(
  view: ChangeView,
  omitted: Omission[],
  { credentials, byPerson }: { credentials: string[]; byPerson: boolean },
): Promise<Reason[]> {
  const files = writtenFiles(view);
  return [
    ...(await scanSecrets(await behindFilters(view, files, byPerson), {
      allow: view.policy.gates.allow_secrets,
      credentials,
    })),
    ...(await Promise.all(files.map((file) => findConflictMarkers(file, view)))).flat(),
    ...(await findEscapingLinks(view)),
    ...[...omitted, ...view.changes.flatMap((change) => unfit(change, view))].map((each) => refuseWhole(each, view)),
    ...(await findBrokenLinks(files, view)),
    ...(byPerson ? [] : findTestSensing(view)),
  ];
}

function writtenFiles({ changes, moved, before, content }: ChangeView): Blob[] {
  const origins = new Map(moved.map(({ from, to }) => [to, from]));
  return changes.flatMap(({ path, after }) => {
    const bytes = content(after);
    return bytes ? [{ path, content: bytes, before: content(before.get(origins.get(path) ?? path)) }] : [];
  });
}

async function findConflictMarkers({ path, content, before }: Blob, { isTest }: ChangeView): Promise<Reason[]> {
  if (content.includes(0) || !(content.includes('<<<<<<< ') || content.includes('>>>>>>> '))) return [];
  const markers = (lines: string[]) => lines.flatMap((line, index) => (CONFLICT_MARKER.test(line) ? [index + 1] : []));
  const text = textOf(content);
  const found = markers(text.split('\n'));
  if (found.length <= markers(textOf(before).split('\n')).length) return [];
  const reason = refusal('conflict-markers', `${path}:${found[0]} holds a conflict marker.`, {
    where: { file: path, line: found[0] },
  });
  // A manual or a test's data may show markers on purpose.
  const isQuoted = isMarkdown(path) ? await areInCode(text, found) : isTest(path) && isFixture(path);
  return [isQuoted ? { ...reason, outcome: 'needs-approval' } : reason];
}

async function areInCode(page: string, lines: number[]): Promise<boolean> {
  const outside = new Set(lines);
  for (const { node, line, lastLine } of (await import('../../util/markdown.ts')).nodesIn(page)) {
    if (node.type === 'code') for (let at = line; at <= lastLine; at++) outside.delete(at);
  }
  return outside.size === 0;
}

function unfit({ path, before, after }: Change, view: ChangeView): Omission[] {
  if (isOversized(view, path)) return [{ path, why: 'oversized' }];
  if (after?.mode !== 'submodule' || before?.mode === 'submodule') return [];
  // A declared submodule is a dependency, which a person approves.
  const declared = textOf(view.content(view.after.get('.gitmodules'))).split('\n');
  const isDeclared = declared.some((line) => /^\s*path\s*=\s*(.*)/.exec(line)?.[1]?.trim() === path);
  return isDeclared ? [] : [{ path, why: 'nested-repository' }];
}

function refuseWhole({ path, why, problem }: Omission, { policy }: ChangeView): Reason {
  const place = { where: { file: path } };
  switch (why) {
    case 'nested-repository':
      return refusal(
        'nested-repository',
        `${path} is a git repository of its own, so its files would not land.`,
        place,
      );
    case 'oversized':
      return refusal('oversized-file', `${path} is larger than ${policy.gates.max_file_mb} MB.`, place);
    case 'unstorable':
      return refusal('unstorable-file', `${path} ${problem}.`, place);
    case 'unreadable':
      return refusal('unreadable-file', `${path} is not a file that can be read and committed.`, place);
  }
}
