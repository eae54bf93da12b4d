import { posix } from 'node:path';
import type { Change } from '../../kernel/git/trees.ts';
import { allOf } from '../../languages/languages.ts';
import type { Around, Difference } from '../../languages/shared/manifests/reader.ts';
import { remembered } from '../../util/collections.ts';
import { messageOf } from '../../util/errors.ts';
import { matchGlobs, type PathTest } from '../../util/globs.ts';
import { excerpt } from '../excerpt.ts';
import { isFixture } from '../test-paths.ts';
import { type ChangeView, readTexts, textOf } from '../view.ts';

const READERS = allOf(({ fields }) => fields);
const MOST_NAMED = 8;
const MOST_SHOWN = 20;

/** What is left for a person, in words that follow "and was changed". With no `detail`, the whole difference counts. */
export interface Remainder {
  note: string;
  detail?: string;
}

/** Reads a changed manifest by field. The function gives undefined where no field needs a person. */
export function manifestJudge(view: ChangeView, isGuarded: PathTest, isUsedByChecks: (name: string) => boolean) {
  const { repository, policy, content, isTest } = view;
  const isInput = matchGlobs(policy.setup.inputs);
  const read = new Map<string, Promise<Map<string, string>>>();
  const around: Omit<Around, 'path'> = {
    setup: policy.setup.run ?? '',
    has: (path) => view.before.has(path),
    isChanged: (path) => view.changes.some((change) => change.path === path),
    isTest,
    isGuarded: (path) => isTest(path) || isGuarded(path),
    isUsedByChecks,
    texts: (side, named) =>
      remembered(read, `${side} ${named}`, () =>
        readTexts(
          repository,
          view[side],
          [...view[side].keys()].filter((path) => named.test(path) && !isFixture(path)),
        ),
      ),
  };

  return async ({ path, before, after }: Change): Promise<Remainder | undefined> => {
    const reader = READERS.find(({ file }) =>
      file.test(`${posix.basename(posix.dirname(path))}/${posix.basename(path)}`),
    );
    const [old, now] = [content(before), content(after)];
    if (!reader || !now || after?.mode === 'link' || (before && (!old || before.mode !== after?.mode)))
      return { note: '' };
    const compare = await reader.load();
    let found: Difference[];
    try {
      found = await compare(textOf(old), textOf(now), { ...around, path });
    } catch (error) {
      if (!before) return { note: '' };
      return { note: ` It cannot be read by field: ${messageOf(error).split('\n')[0]?.replace(/[.:]$/, '')}.` };
    }
    // All of a new file needs a person. Only a lock file is better read by field.
    if (!before) return found.some(({ summary }) => summary) ? remainderOf(found) : { note: '' };
    const isInstalled = Boolean(policy.setup.run) && isInput(path);
    const left = found.filter(({ weight }) => weight === 'person' || (weight === 'installed' && !isInstalled));
    return left.length > 0 ? remainderOf(left) : undefined;
  };
}

function remainderOf(left: Difference[]): Remainder {
  const names = [...new Set(left.map(({ name }) => name))];
  const more = names.length > MOST_NAMED ? `, and ${names.length - MOST_NAMED} more` : '';
  const untried = left.some(({ weight }) => weight === 'installed')
    ? ' Setup does not install from this file, so no check ran with the new dependencies.'
    : '';
  const quoted = left.filter(({ summary }) => !summary);
  const shown = quoted.slice(0, MOST_SHOWN).map(({ lines }) => excerpt(...lines()));
  // Every package is named, however many there are.
  const packages = left.flatMap(({ summary }) => summary?.replace(/\s+/g, ' ') ?? []);
  const rest =
    quoted.length > MOST_SHOWN ? [`… and ${quoted.length - MOST_SHOWN} more fields: read the whole diff.`] : [];
  return {
    note: ` Fields to approve: ${names.slice(0, MOST_NAMED).join(', ')}${more}.${untried}`,
    // A field whose lines were not found must not go unshown.
    detail: shown.every(Boolean) ? [...new Set([...packages, ...shown]), ...rest].join('\n') : undefined,
  };
}
