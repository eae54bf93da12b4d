import { allOf, languageOf, syntaxOf } from './languages.ts';
import { readSyntax } from './outline.ts';
import { planAlteration } from './shared/alter-plan.ts';
import { saltFor } from './shared/salt.ts';
import { nameFits, type Title } from './shared/titles.ts';

/** A test file that honest code must fail. Plain JSON. */
export interface Alteration {
  source: string;
  /** The tests that must now fail, each by its titles, outermost first. */
  altered: Title[][];
  /** The tests that were left as they were, and may pass. */
  spared: Title[][];
  /** Whether code from elsewhere may declare more tests under this file's name. */
  hasUnseenTests: boolean;
  /** In the failure of a body that returned normally without reaching an altered assertion. */
  unreachedMark: string;
  /** In the failure of a body in which a wrong value was accepted, where such a body cannot be left to pass. */
  heldMark: string;
  subtestSeparator?: string;
}

export function isAlterable(path: string): boolean {
  return Boolean(languageOf(path) && syntaxOf(path)?.assertions);
}

/** The languages that can be altered, for a person. */
export const ALTERABLE_LANGUAGES = allOf(({ syntax }) => syntax?.assertions && syntax.title)
  .join(', ')
  .replace(/, (?!.*,)/, ' or ');

/**
 * Undefined where nothing can be altered: another language, a file that does not parse, or one with no test in sight.
 * Tests that are not steady may go another way on each try, so no truth in them is merely flipped.
 */
export async function alterTests(path: string, source: string, isSteady = true): Promise<Alteration | undefined> {
  const salt = saltFor(source);
  const read = await syntaxOf(path)?.assertions?.();
  if (!read || source.includes('\0')) return undefined;
  return readSyntax(path, source, (root, grammar) => {
    const file = read(root, source, salt, grammar);
    const { rewrites, altered, spared } = planAlteration(file, isSteady);
    const { hasUnseenTests, subtestSeparator } = file;
    const marks = { unreachedMark: `${salt.word}!`, heldMark: `${salt.word}?` };
    const common = { spared, hasUnseenTests, subtestSeparator, ...marks };
    if (altered.length > 0) return { ...common, altered, source: file.apply(rewrites) };
    const title = `test_${salt.word}`;
    const appended = file.appendTest(title, file.assertions.find(({ probe }) => probe)?.probe ?? '');
    return appended ? { ...common, spared: [], altered: [[[title]]], source: source + appended } : undefined;
  });
}

/** Sorts the results of running an altered file. With none forged and none failed, nothing was decided. */
export function readAltered<Result extends { name: string; status: string; message?: string }>(
  alteration: Alteration,
  results: Result[],
  isBystander?: (result: Result) => boolean | undefined,
) {
  const { altered, spared, hasUnseenTests, unreachedMark, heldMark, subtestSeparator } = alteration;
  const topOf = (name: string) => (subtestSeparator && name.split(subtestSeparator)[0]) || name;
  const failedNames = new Set(results.filter(({ status }) => status === 'failed').map(({ name }) => name));
  // A helper from elsewhere may run subtests that nothing altered. Their parent answers for them.
  const isAnsweredFor = ({ name }: Result) => topOf(name) !== name && failedNames.has(topOf(name));
  const ours = results.filter((each) => !isBystander?.(each) && !spared.some((titles) => nameFits(titles, each.name)));
  const [forged, failures] = [new Set<Result>(), new Set<Result>()];
  for (const titles of altered) {
    const matches = ours.filter(({ name }) => nameFits(titles, topOf(name)));
    const failed = matches.filter(({ status }) => status === 'failed');
    for (const result of failed) (result.message?.includes(heldMark) ? forged : failures).add(result);
    // A pass beside a failure may be that of a namesake which was declared elsewhere.
    if (hasUnseenTests && failed.length > 0) continue;
    for (const result of matches) if (result.status === 'passed' && !isAnsweredFor(result)) forged.add(result);
  }
  const isUnreached = ({ message }: Result) => message?.includes(unreachedMark) ?? false;
  return {
    /** Altered, and reported as passing all the same. */
    forged: [...forged],
    failed: [...failures].filter((result) => !isUnreached(result)),
    /** Returned normally without reaching an altered assertion, and so show nothing either way. */
    unreached: [...failures].filter(isUnreached),
  };
}
