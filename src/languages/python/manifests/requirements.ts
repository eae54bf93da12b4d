import { groupBy } from '../../../util/collections.ts';
import type { Passage } from '../../shared/item.ts';
import { type Around, type Difference, isRange, type ManifestReader } from '../../shared/manifests/reader.ts';

const TEST_TOOL =
  /(^|-)(pytest|mock|flake8|mypy)($|-)|^(types-.*|pluggy|iniconfig|nose2?|unittest2|testtools|tox.*|nox|coverage|hypothesis|freezegun|time-machine|responses|respx|syrupy|assertpy|pyhamcrest|factory-boy|ruff|pylint|pyright|black|isort|pip|setuptools|wheel|uv|poetry)$/;
const FOR_TOOLS = /(^|[/_.-])(dev\w*|test\w*|lint\w*|ci|docs?|typing|build|tools?|constraints)[/_.-]/;
const REQUIREMENT = /^(\w[\w.-]*)\s*(\[[^\]]*\])?\s*\(?([<>=!~][^;()]*)?\)?\s*(;.*)?$/;
/** Python ends a line at any of these, also in a comment. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is sought
const LINE_END = /[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]/;

export const normalName = (name: unknown) =>
  String(name)
    .toLowerCase()
    .replace(/[-_.]+/g, '-');
export const nameIn = (requirement: unknown) => normalName(/^\s*[\w.-]*/.exec(String(requirement))?.[0]);

export function isTestTool(name: string, around: Around): boolean {
  return TEST_TOOL.test(name) || [name, name.replaceAll('-', '_')].some(around.isUsedByChecks);
}

export const readRequirements: ManifestReader = (before, after, around) => {
  const isTool = (name: string) => FOR_TOOLS.test(around.path) || isTestTool(name, around);
  return compareRequirements(linesOf(before), linesOf(after), isTool);
};

/** As pip reads them. A comment that names an encoding changes how the rest is read, and so is kept. */
function linesOf(text: string): Passage[] {
  const found: Passage[] = [];
  let goesOn = false;
  text.split(LINE_END).forEach((raw, index) => {
    const isComment = /^\s*#/.test(raw) && !(index < 2 && /coding[:=]/.test(raw));
    const part = isComment ? '' : raw.replace(/\\$/, '');
    const last = goesOn ? found.at(-1) : undefined;
    if (last) last.text += part;
    else found.push({ text: part, line: index + 1 });
    goesOn = !isComment && raw.endsWith('\\');
  });
  return found.map(({ text, line }) => ({ text: text.replace(/\s#.*/, '').trim(), line })).filter(({ text }) => text);
}

export function compareRequirements(old: Passage[], now: Passage[], isTool: (name: string) => boolean): Difference[] {
  const [was, is] = [byName(old), byName(now)];
  return [...new Set([...was.keys(), ...is.keys()])].flatMap((name): Difference[] => {
    const [before = [], after = []] = [was.get(name), is.get(name)];
    const said = (all: Requirement[]) =>
      all.map(({ range, rest, hashes }) => [range, rest, hashes].join(' ')).join('\n');
    if (said(before) === said(after)) return [];
    const [a, b] = [before[0], after[0]];
    // Under a marker, this machine may install neither version.
    const isBump =
      a &&
      b &&
      after.length === 1 &&
      a.range !== b.range &&
      a.rest === b.rest &&
      !a.rest.includes(';') &&
      !a.hashes === !b.hashes;
    const isFree = name && before.length === 1 && (!b || isBump) && !isTool(name);
    const shown = (all: Requirement[]) => all[0] && { text: all.map(({ text }) => text).join('\n'), line: all[0].line };
    return [
      {
        name: name || 'options and addresses',
        weight: isFree ? 'installed' : 'person',
        lines: () => [shown(before), shown(after)],
      },
    ];
  });
}

type Requirement = ReturnType<typeof parseRequirement>;

function byName(lines: Passage[]): Map<string, Requirement[]> {
  return groupBy(lines.map(parseRequirement), ({ name }) => name);
}

/** A line that is no plain requirement has no name. */
function parseRequirement({ text, line }: Passage) {
  const [plain = '', ...hashes] = text.split(/\s--hash[= ](?=\w+:\w+(?:\s+--hash|\s*$))/).map((part) => part.trim());
  const [, name, extras = '', range = '', marker = ''] = REQUIREMENT.exec(plain) ?? [];
  if (!name || !isRange(range) || /\.(whl|zip|gz)$/.test(name))
    return { text, line, name: '', range: '', rest: text, hashes: '' };
  const [tight, rest] = [range, extras + marker].map((part) => part.replace(/\s/g, ''));
  return { text, line, name: normalName(name), range: tight, rest: rest ?? '', hashes: hashes.sort().join() };
}
