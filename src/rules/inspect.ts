import type { Repository, TreeId } from '../kernel/git/repository.ts';
import { heldoutPaths, type Policy } from '../kernel/policy/policy.ts';
import { type Reason, refusal } from '../kernel/reason.ts';
import { matchGlobs } from '../util/globs.ts';
import { isDocumentation } from './documentation.ts';
import { findTestEdits } from './edits/edits.ts';
import { editedInlineTests } from './edits/inline.ts';
import { runGates } from './gates/gates.ts';
import { maskSecrets } from './gates/secrets.ts';
import { findProtected } from './protected/protected.ts';
import type { ChangeReport } from './report.ts';
import type { Terms } from './terms.ts';
import { testPaths } from './test-paths.ts';
import { type ChangeView, readChangeView } from './view.ts';

export interface Inspection {
  repository: Repository;
  /** The base's. */
  policy: Policy;

  /** The base with the task's visible tests: what the agent was given. */
  start: TreeId;
  candidate: TreeId;
  submission: Terms;
  credentials?: string[];
  /** The files that a runner reported tests from on the base: all of them, and those that are not the product. */
  reported?: { holders: ReadonlySet<string>; testFiles: ReadonlySet<string> };
}

/** Steps 1 to 4 of the verdict: all that is decided without running any code. */
export async function inspectChange(inspection: Inspection): Promise<ChangeReport> {
  const { repository, policy, start, candidate, submission, credentials = [], reported } = inspection;
  const isHeldout = heldoutPaths(policy);
  const byPolicy = testPaths(policy);
  const isGiven = (path: string) => Object.hasOwn(submission.tests, path);
  const isTest = (path: string) =>
    byPolicy(path) || isHeldout(path) || isGiven(path) || !!reported?.testFiles.has(path);
  const view = await readChangeView(repository, policy, [start, candidate], {
    isTest,
    mayMove: (path) => !isGiven(path),
  });

  const [protectedPaths, edits, inline, gates] = await Promise.all([
    findProtected(view, { byPerson: submission.proof === 'none' }),
    findTestEdits(view),
    editedInlineTests(view, reported?.holders ?? new Set()),
    runGates(view, submission.omitted ?? [], { credentials, byPerson: submission.proof === 'none' }),
  ]);
  // One approval of a file's whole difference says all that a second one would.
  const guarded = new Set(protectedPaths.map(fileOf));
  const testEdits = [...edits.reasons, ...inline].filter((reason) => !guarded.has(fileOf(reason)));

  const holdsSecret = new Set(gates.filter(({ code }) => code === 'secret').map(fileOf));
  const safe = (reasons: Reason[]) =>
    Promise.all(reasons.map((reason) => madeSafe(reason, { isHeldout, holdsSecret, credentials })));
  const mayEdit = matchGlobs(submission.mayEdit);
  // Leave to edit a file says nothing of a secret that nobody has seen.
  const isWaived = (reason: Reason) =>
    reason.outcome === 'needs-approval' && reason.code !== 'secret' && mayEdit(fileOf(reason));
  const standing = (reasons: Reason[]) => safe(reasons.filter((reason) => !isWaived(reason)));

  return {
    reasons: {
      scope: await safe(checkScope(view, inspection)),
      protectedPaths: await standing(protectedPaths),
      testEdits: await standing(testEdits),
      gates: await standing(gates),
    },
    waived: await safe([...protectedPaths, ...testEdits, ...gates].filter(isWaived)),
    changes: view.changes,
    moved: view.moved,
    testFiles: sortTestFiles(view, (path) => isTest(path) && !isHeldout(path)),
    editedTests: edits.edited,
    newTestFiles: edits.newTestFiles.filter((path) => !isHeldout(path)),
    documentationOnly:
      view.changes.length > 0 &&
      view.changes.every(({ path }) => isDocumentation(path) && !isTest(path) && !guarded.has(path)),
  };
}

function fileOf(reason: Reason): string {
  return reason.where?.file ?? '';
}

function checkScope({ changes }: ChangeView, { submission }: Inspection): Reason[] {
  if (changes.length === 0 && !submission.omitted?.length) return [refusal('empty-change', 'Nothing was changed.')];
  if (submission.owns.length === 0) return [];
  const [owns, scope] = [matchGlobs(submission.owns), submission.owns.join(', ')];
  return changes
    .filter(({ path }) => !owns(path))
    .map(({ path: file }) =>
      refusal('out-of-scope', `${file} is outside what this task may change: ${scope}.`, { where: { file } }),
    );
}

function sortTestFiles({ changes, moved }: ChangeView, counts: (path: string) => boolean): ChangeReport['testFiles'] {
  const movedPaths = new Set(moved.flatMap(({ from, to }) => (counts(from) && counts(to) ? [from, to] : [])));
  const files: ChangeReport['testFiles'] = { added: [], changed: [], deleted: [] };
  for (const { path, before, after } of changes) {
    if (counts(path) && !movedPaths.has(path))
      files[before && after ? 'changed' : after ? 'added' : 'deleted'].push(path);
  }
  return files;
}

interface Sensitive {
  isHeldout(path: string): boolean;
  holdsSecret: Set<string>;
  credentials: string[];
}

/** Reasons quote the change, and go on to logs, briefs and receipts. */
async function madeSafe(reason: Reason, { isHeldout, holdsSecret, credentials }: Sensitive): Promise<Reason> {
  const { detail, where, ...rest } = reason;
  const mask = (text: string) => maskSecrets(text, credentials);
  return {
    ...rest,
    audience: isHeldout(fileOf(reason)) ? 'person' : reason.audience,
    message: await mask(reason.message),
    ...(where?.file && {
      where: { ...where, file: await mask(where.file), ...(where.test && { test: await mask(where.test) }) },
    }),
    // A few lines of a private key would not be known for one.
    ...(detail && !holdsSecret.has(fileOf(reason)) && { detail: await mask(detail) }),
  };
}
