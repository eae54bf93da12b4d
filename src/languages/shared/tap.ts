// The Test Anything Protocol, in versions 12 to 14.
import { posix } from 'node:path';
import { CUT_SHORT, type ReportEntry, type TestStatus } from './report.ts';
import type { Sources } from './sources.ts';

interface Point {
  name: string;
  status: TestStatus;
  message: string;
  /** Present for a subtest. */
  inner?: Point[];
}

/** The lines of one stream, or of one subtest. */
interface Level {
  points: Point[];
  /** The comments, each with the number of points before it. */
  headings: [at: number, text: string][];
  planned?: number;
}

const LINE = /^((?: {4})*)(?:(not )?ok\b *\d* *(?:- )?(.*)|1\.\.(\d+).*|# (.*)|(Bail out!.*)|(TAP version \d+))$/;
const DEEPEST = 32;

/** `text` is all that a command printed, which may hold several streams and other lines between them. */
export function readTap(text: string, sources: Sources): ReportEntry[] {
  const streams = streamsIn(text).filter(({ points, planned }) => points.length > 0 || planned !== undefined);
  if (streams.length === 0) throw new Error('it holds no TAP');
  return streams.flatMap((stream) => [
    ...testsOf(stream, sources).flatMap((point) => entriesOfTop(point, sources)),
    ...(stream.planned === stream.points.length ? [] : [CUT_SHORT]),
  ]);
}

function streamsIn(text: string): Level[] {
  const fresh = (): Level => ({ points: [], headings: [] });
  const streams = [fresh()];
  let levels = [...streams];
  let [last, blockEnd]: [Point?, string?] = [];
  for (const line of text.split(/\r?\n/)) {
    // A block of YAML follows its point, and may quote anything.
    if (blockEnd || (last && /^ +---$/.test(line))) {
      blockEnd = line === blockEnd ? undefined : (blockEnd ?? line.replace('---', '...'));
      const isFence = /^ +(---|\.\.\.)$/.test(line);
      if (last && !isFence && last.message.length < 4000) last.message += `${line.trim()}\n`;
      continue;
    }
    const [matched, indent = '', not, description, planned, comment, bail, version] = LINE.exec(line) ?? [];
    const depth = indent.length / 4;
    if (!matched || depth > DEEPEST) continue;
    const top = levels[0] ?? fresh();
    const isOver = top.planned === top.points.length && (planned ?? description) !== undefined;
    if (depth === 0 && (version || isOver)) {
      levels = [fresh()];
      streams.push(...levels);
    }
    while (levels.length <= depth) levels.push(fresh());
    const level = levels[depth] ?? top;
    if (planned) level.planned = Number(planned);
    else if (comment !== undefined) {
      level.headings.push([level.points.length, comment]);
      if (last?.status === 'failed' && last.message.length < 4000) last.message += `${comment}\n`;
    } else if (bail) level.points.push({ name: '', status: 'failed', message: bail });
    else if (description !== undefined) {
      last = { ...pointOf(description, not !== undefined), inner: levels.splice(depth + 1)[0]?.points };
      level.points.push(last);
    }
  }
  return streams;
}

function pointOf(description: string, isFailure: boolean): Point {
  const [name = '', directive = ''] = description.split(/(?:^| )# +(?=skip|todo|time=)/i);
  const isOff = /^todo/i.test(directive) || (/^skip/i.test(directive) && !isFailure);
  return {
    name: name.replace(/\\([#\\])/g, '$1').trim(),
    status: isOff ? 'skipped' : isFailure ? 'failed' : 'passed',
    message: '',
  };
}

/** Tape and its kin print a test's title as a comment, a point for each assertion, and last a count. Tests may print comments too. */
function testsOf({ points, headings }: Level, sources: Sources): Point[] {
  const end = headings.findLastIndex(([, text]) => /^tests +\d+$/.test(text));
  const titles = headings.slice(0, Math.max(0, end)).filter(([, text]) => !text.startsWith('Subtest'));
  if (titles.length === 0) return points;
  const tests = titles.flatMap(([at, text], index): Point[] => {
    const inner = points.slice(at, titles[index + 1]?.[0]);
    if (inner.length > 0) return [{ name: text, status: statusOfAll(inner), message: '', inner }];
    const name = text.replace(/^SKIP /, '');
    return sources.fileQuoting(name) ? [{ name, status: name === text ? 'passed' : 'skipped', message: '' }] : [];
  });
  return [...points.slice(0, titles[0]?.[0]), ...tests];
}

function statusOfAll(points: Point[]): TestStatus {
  return (['failed', 'passed'] as const).find((each) => points.some(({ status }) => status === each)) ?? 'skipped';
}

/** A harness names each file's subtest after the file. Else a test's file is the one that holds its title. */
function entriesOfTop(point: Point, sources: Sources): ReportEntry[] {
  const file = sources.fileAt(point.name);
  if (!sources.paths.has(file) || posix.basename(file) !== posix.basename(point.name))
    return entriesOf(point, sources.fileQuoting(point.name), []);
  const { inner = [], status } = point;
  const isTest = (each: Point) => each.inner !== undefined || each.status === 'skipped';
  const loose = inner.filter((each) => !isTest(each));
  // Assertions outside every test have no name that lasts, so they stand together as one.
  const own = loose.length > 0 ? [{ name: '(top level)', status: statusOfAll(loose), message: '', inner: loose }] : [];
  const tests = [...own, ...inner.filter(isTest)].flatMap((each) => entriesOf(each, file, []));
  const isExplained = status === 'failed' ? tests.some((test) => test.status === 'failed') : tests.length > 0;
  return isExplained ? tests : [...tests, { file, status, message: point.message }];
}

/** Inside a subtest, a plain point is an assertion. */
function entriesOf({ name, status, message, inner = [] }: Point, file: string, outer: string[]): ReportEntry[] {
  const titles = [...outer, name];
  const failures = inner.filter((each) => each.status === 'failed').map((each) => `${each.name}\n${each.message}`);
  return [
    { file, name: titles.join(' > '), status, message: failures.join('') || message },
    ...inner.flatMap((each) => (each.inner ? entriesOf(each, file, titles) : [])),
  ];
}
