// An edit of an old test needs no person where runs show that it takes nothing away. Each file stands or falls whole.
import type { Reason } from '../../../kernel/reason.ts';
import { languageOf } from '../../../languages/languages.ts';
import type { SortedEdit } from '../../../rules/edits/growth/sort.ts';
import { isUnder } from '../../../rules/report.ts';
import type { Judging, StepResult } from '../../loop.ts';
import { idOf, type Test } from '../../run/results.ts';
import type { JudgedChange } from '../change.ts';
import type { Checked } from '../checks.ts';
import { runAlone } from '../proof.ts';
import { afterMoves } from '../regressions.ts';
import { springOn } from '../tripwire.ts';
import { hasGainedCases } from './data-rows.ts';
import { type EditedFile, readEdited } from './edited.ts';
import { asIfUnmoved, atOldPlace } from './moves.ts';
import { countReached } from './reached.ts';
import { asNewData, asRewrite, type Ground, pathTo, type Rewrite, redIn, runOnBase } from './rewrites.ts';

/** What a file's edits claim to be, before any run has borne that out. */
interface Claim {
  file: EditedFile;
  grown: SortedEdit[];
  rewritten: SortedEdit[];
  rewrites: Rewrite[];
  /** Old tests that go on under another title. */
  retitled: Test[];
}

type Tested = Judging & { change: JudgedChange; checked: Checked };

export async function liftTestEdits({ change, checked, findings }: Tested): Promise<StepResult> {
  const { reasons = [], ...finding } = findings['test-edits'] ?? {};
  const fileOf = ({ where }: Reason) => where?.file ?? '';
  const open = reasons.filter((reason) => reason.audience === 'anyone' && !change.taskFiles.includes(fileOf(reason)));
  const { baseline, submission, taskFiles } = change;
  const old = baseline.results.tests.filter(({ status, file }) => status === 'passed' && !taskFiles.includes(file));
  if (open.length === 0 || old.length === 0) return { findings: {} };
  const ids = new Set(submission.exam?.released.map((test) => idOf({ ...test, status: 'passed' })));
  const released = new Set(old.filter((test) => ids.has(idOf(test)) && checked.authored.statusOf(test) !== 'passed'));
  const files = await readEdited(change, open.map(fileOf));
  const moves = files.flatMap(({ path, movedTo }) => (movedTo ? { from: path, to: movedTo } : []));
  const counted = asIfUnmoved(checked.counted, moves);
  const ground = { change, checked: { ...checked, counted }, moves, old, released };

  const [claims, taken] = [[] as Claim[], new Set<Test>()];
  for (const file of files) {
    const claim = await claimOf(ground, file, taken);
    // The counters are compared file by file.
    if (claim && !(file.movedTo && claim.grown.length > 0)) claims.push(claim);
  }
  const shown = withNothingLost(ground, claims, new Set(reasons.map(fileOf)));
  const [additions, rewrites] = [await showAdditions(ground, shown), await showRewrites(ground, shown)];
  const held = shown.filter(
    (claim) => (additions || claim.grown.length === 0) && (rewrites || claim.rewrites.length === 0),
  );
  const paths = withNothingLost(ground, held, new Set(reasons.map(fileOf))).map(({ file }) => file.path);
  if (paths.length === 0) return { findings: {} };

  const evidence = [...new Set([additions, rewrites, ...held.flatMap(plainEvidence)])].filter(Boolean);
  const note = `no person was needed for ${paths.join(', ')}: ${evidence.join('; ')}`;
  const lifted = reasons.filter((reason) => paths.includes(fileOf(reason)));
  return {
    findings: { 'test-edits': { ...finding, reasons: reasons.filter((each) => !lifted.includes(each)), note } },
    lifted,
  };
}

function plainEvidence({ file: { path, movedTo, code }, rewrites }: Claim) {
  const has = (wanted: SortedEdit['kind']) => code?.edits.some(({ kind }) => kind === wanted);
  return [
    movedTo && `the tests of ${path} pass in ${movedTo}`,
    !code && rewrites.length === 0 && `${path} keeps each old row, and its new ones make tests that pass`,
    has('unused') && 'nothing names what was removed',
    has('unskipped') && 'a test that was skipped now runs as it was written',
  ];
}

async function claimOf(ground: Ground, file: EditedFile, taken: Set<Test>): Promise<Claim | undefined> {
  const claim: Claim = { file, grown: [], rewritten: [], rewrites: [], retitled: [] };
  if (!file.code) {
    if (await hasGainedCases(ground, file)) return claim;
    const rewrite = await asNewData(ground, file);
    return rewrite && { ...claim, rewrites: [rewrite] };
  }
  const { counted } = ground.checked;
  for (const edit of file.code.edits) {
    if (edit.kind === 'unused') continue;
    const own = ground.old.filter((test) => test.file === file.path && isUnder(edit.titles, test.name));
    if (edit.kind === 'unskipped' && own.length === 0) continue;
    const isOutdated = edit.before?.title && own.some((test) => ground.released.has(test));
    const rewrite = edit.kind !== 'grown' || isOutdated ? await asRewrite(ground, file, edit, taken) : undefined;
    // A test may be outdated through its table or helper, and itself only grow.
    if (edit.kind === 'grown' && !rewrite) {
      // Of a test that did not pass on the base, there is no old form to go by.
      if (edit.before?.title && own.length === 0) return undefined;
      claim.grown.push(edit);
      const titles = edit.after?.title && pathTo(file.code.after, edit.after);
      if (!titles || JSON.stringify(titles) === JSON.stringify(edit.titles)) continue;
      const now = counted.in([file.path]).filter(({ status, name }) => status === 'passed' && isUnder(titles, name));
      if (now.length >= own.length) claim.retitled.push(...own);
      continue;
    }
    if (!rewrite) return undefined;
    // The rows that stay must still reach what they did.
    claim[rewrite.isPartial && edit.hasGrown ? 'grown' : 'rewritten'].push(edit);
    claim.rewrites.push(rewrite);
  }
  return claim;
}

/** The checks excuse an old test wherever a person will see an edit that bears on it. With no person, none is excused. */
function withNothingLost({ checked, old, released }: Ground, claims: Claim[], edited: Set<string>): Claim[] {
  const replaced = new Set(claims.flatMap(({ rewrites }) => rewrites.flatMap((each) => each.replaced)));
  const retitled = new Set(claims.flatMap((claim) => claim.retitled));
  const isKept = (test: Test) => {
    const was = checked.authored.statusOf(test);
    const passes = checked.counted.statusOf(test) === 'passed' || retitled.has(test);
    return replaced.has(test) || (passes && (was === 'passed' || (was === 'gone' && released.has(test))));
  };
  const lost = new Set(old.filter((test) => !isKept(test)).map(({ file }) => file));
  return [...lost].some((file) => !edited.has(file)) ? [] : claims.filter(({ file }) => !lost.has(file.path));
}

/** Says what shows that the old tests check all that they did, if that is so. */
async function showAdditions(ground: Ground, all: Claim[]): Promise<string | undefined> {
  const { change, checked, old, released } = ground;
  const claims = all.filter(({ grown }) => grown.length > 0);
  if (claims.length === 0) return undefined;
  const bearsOn = (test: Test, { file: { path }, grown }: Claim) => {
    const isShared =
      !change.checker.testFiles.has(path) ||
      (languageOf(path)?.compilesTogether && grown.some(({ titles }) => titles.length === 0));
    return isShared || test.file === path;
  };
  const tests = old.filter((test) => !released.has(test) && claims.some((claim) => bearsOn(test, claim)));
  const rewritten = new Set(all.flatMap((claim) => claim.rewritten));
  const edited = all.flatMap(({ file }) => (file.code && !file.movedTo ? file : []));
  const reached = await countReached(change, checked, { files: edited, tests, rewritten });
  if (!reached) return undefined;
  // What is reached may still have been disarmed.
  const files = new Set(tests.map(({ file }) => file));
  const now = checked.counted.in(files).filter(({ status }) => status === 'passed');
  if ((await spring(ground, now)).reasons.length > 0) return undefined;
  return `the old form passes on the new code, and the new form reaches all ${reached} old statements that it does`;
}

async function showRewrites(ground: Ground, claims: Claim[]): Promise<string | undefined> {
  const rewrites = claims.flatMap((claim) => claim.rewrites);
  if (rewrites.length === 0) return undefined;
  const onBase = await runOnBase(
    ground,
    rewrites.flatMap(({ successors }) => successors),
  );
  const red = new Map<Test, Rewrite>();
  for (const { file, rewrites } of claims) {
    for (const rewrite of rewrites) {
      const tests = redIn(onBase, rewrite);
      if (!tests) return undefined;
      // Data has no assertion to alter. That the same test fails on the base with it shows that it counts.
      if (file.code) for (const test of tests) red.set(test, rewrite);
    }
  }
  if (red.size > 0) {
    const { reasons, tripped = [] } = await spring(ground, [...red.keys()]);
    // A case that is named after its values takes another name once they are altered.
    const isLive = ([test, { titles }]: [Test, Rewrite]) =>
      tripped.some(
        (each) =>
          each.file === test.file &&
          (`${test.name}/`.startsWith(`${each.name}/`) ||
            (!ground.checked.counted.find(each) && isUnder(titles, each.name))),
      );
    if (reasons.length > 0 || ![...red].every(isLive)) return undefined;
  }
  const count = new Set(rewrites.flatMap(({ replaced }) => replaced)).size;
  return `the exam released ${count === 1 ? '1 test' : `${count} tests`}, and each new form fails on the base${red.size > 0 ? ' and under the tripwire' : ''}`;
}

async function spring({ change, moves }: Ground, unmoved: Test[]) {
  const tests = unmoved.map(afterMoves(moves));
  const trial = await runAlone(change, { tests, green: { git: change.exact } });
  const { reasons, tripped } = await springOn(change.checker, trial, tests);
  return { reasons, tripped: tripped?.map(atOldPlace(moves)) };
}
