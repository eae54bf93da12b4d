import type { Change } from '../../../kernel/git/trees.ts';
import type { Reason } from '../../../kernel/reason.ts';
import { refusal } from '../../../kernel/reason.ts';
import type { Omission } from '../../verdict.ts';
import { isMarkdown, linesOutsideFences } from '../documentation.ts';
import { isOversized, type Subject, textOf } from '../subject.ts';
import { isFixture } from '../test-paths.ts';
import { findBrokenLinks } from './doc-links.ts';
import { behindFilters } from './filtered.ts';
import { type Blob, scanSecrets } from './secrets.ts';
import { findEscapingLinks } from './symlinks.ts';

/** A row of equals signs alone is also a heading's underline. */
const CONFLICT_MARKER = /^(<{7}|>{7}) \S/;

export async function runGates(
  subject: Subject,
  omitted: Omission[],
  { credentials, byPerson }: { credentials: string[]; byPerson: boolean },
): Promise<Reason[]> {
  const files = writtenFiles(subject);
  return [
    ...(await scanSecrets(await behindFilters(subject, files, byPerson), {
      allow: subject.policy.gates.allow_secrets,
      credentials,
    })),
    ...files.flatMap((file) => findConflictMarkers(file, subject)),
    ...(await findEscapingLinks(subject)),
    ...[...omitted, ...subject.changes.flatMap((change) => unfit(change, subject))].map((each) =>
      refuseWhole(each, subject),
    ),
    ...findBrokenLinks(files, subject),
  ];
}

function writtenFiles({ changes, moved, before, content }: Subject): Blob[] {
  const origins = new Map(moved.map(({ from, to }) => [to, from]));
  return changes.flatMap(({ path, after }) => {
    const bytes = content(after);
    return bytes ? [{ path, content: bytes, before: content(before.get(origins.get(path) ?? path)) }] : [];
  });
}

function findConflictMarkers({ path, content, before }: Blob, { isTest }: Subject): Reason[] {
  if (content.includes(0) || !(content.includes('<<<<<<< ') || content.includes('>>>>>>> '))) return [];
  const markers = (lines: string[]) => lines.flatMap((line, index) => (CONFLICT_MARKER.test(line) ? [index + 1] : []));
  const text = textOf(content);
  const found = markers(text.split('\n'));
  if (found.length <= markers(textOf(before).split('\n')).length) return [];
  const reason = refusal('conflict-markers', `${path}:${found[0]} holds a conflict marker.`, {
    where: { file: path, line: found[0] },
  });
  // A manual or a test's data may show markers on purpose.
  const isQuoted = isMarkdown(path) ? markers(linesOutsideFences(text)).length === 0 : isTest(path) && isFixture(path);
  return [isQuoted ? { ...reason, outcome: 'needs-approval' } : reason];
}

function unfit({ path, before, after }: Change, subject: Subject): Omission[] {
  if (isOversized(subject, path)) return [{ path, why: 'oversized' }];
  if (after?.mode !== 'submodule' || before?.mode === 'submodule') return [];
  // A declared submodule is a dependency, which a person approves.
  const declared = textOf(subject.content(subject.after.get('.gitmodules'))).split('\n');
  const isDeclared = declared.some((line) => /^\s*path\s*=\s*(.*)/.exec(line)?.[1]?.trim() === path);
  return isDeclared ? [] : [{ path, why: 'nested-repository' }];
}

function refuseWhole({ path, why, problem }: Omission, { policy }: Subject): Reason {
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
