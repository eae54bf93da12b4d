// Checks come from the base, so one may call a script that the change renames or removes. That is for a person to settle.
import type { TreeId } from '../../kernel/git/repository.ts';
import { diffTrees, editTree, type GitEntry, writeBlobs } from '../../kernel/git/trees.ts';
import { commandsOf, POLICY_FILE } from '../../kernel/policy/policy.ts';
import { approval, type Reason } from '../../kernel/reason.ts';
import { findGoneScripts, type GoneScript } from '../../rules/protected/scripts.ts';
import type { Judging, StepResult } from '../loop.ts';
import type { Checker } from '../run/checker.ts';
import type { JudgedChange } from './change.ts';

const CODE = 'script-gone';

export async function askAboutGoneScripts(
  known: Judging & { change: JudgedChange },
): Promise<StepResult & Partial<typeof known>> {
  const { change } = known;
  const found = await withoutNeedOf(change.checker, known.candidate, () => true);
  if (!found) return { findings: {} };
  const { checker, reasons, note, restore } = found;
  const [candidate, exact, authored] = await Promise.all([
    restore(known.candidate),
    restore(change.exact),
    restore(change.authored),
  ]);
  return {
    findings: { scripts: { reasons, note } },
    checker,
    candidate,
    change: { ...change, checker, exact, authored },
  };
}

/** The merge queue does the same, for the files of which a person has approved it. */
export async function allowGoneScripts(known: Judging): Promise<StepResult & Partial<Judging>> {
  const approved = known.waived.filter(({ code }) => code === CODE).map(({ where }) => where?.file);
  const isApproved = (file: string) => approved.includes(file);
  const found = approved.length > 0 && (await withoutNeedOf(known.checker, known.candidate, isApproved));
  if (!found) return { findings: {} };
  return { findings: {}, checker: found.checker, candidate: await found.restore(known.candidate) };
}

/** A linter may have gone with its script, so it is left out. Nothing is judged without tests, so they get theirs back. */
async function withoutNeedOf(checker: Checker, tree: TreeId, counts: (file: string) => boolean) {
  const { repository, policy, suites } = checker;
  const changes = (await diffTrees(repository, checker.baseTree, tree)).filter(
    ({ path }) => counts(path) && !checker.isTest(path) && !checker.isHidden(path),
  );
  const linters = policy.check.filter(({ runner }) => suites.length > 0 && !runner);
  const runs = linters.flatMap(({ run }) => run ?? []);
  const { gone, restored } = await findGoneScripts(repository, changes, commandsOf(policy), runs);
  if (gone.length === 0) return undefined;

  const isCaller = (run = '') => gone.some(({ callers }) => callers.includes(run));
  const leftOut = linters.filter(({ run }) => isCaller(run));
  const rest = { ...policy, check: policy.check.filter((check) => !leftOut.includes(check)) };
  const isNeeded = ({ callers }: GoneScript) => commandsOf(rest).some((run) => callers.includes(run));
  const files = [...new Set(gone.filter(isNeeded).map(({ file }) => file))];
  const ids = await writeBlobs(
    repository,
    files.map((file) => Buffer.from(restored.get(file) ?? '')),
  );
  const modeOf = (file = '') => changes.find(({ path }) => path === file)?.before?.mode ?? 'file';
  const edits = ids.map((id, index): [string, GitEntry] => [files[index] ?? '', { mode: modeOf(files[index]), id }]);

  const note = [
    ...leftOut.map(({ name }) => `the check "${name}" did not run`),
    ...files.map((file) => `the checks ran with the base's scripts put back in ${file}`),
  ].join('; ');
  return {
    checker: { ...checker, policy: rest },
    reasons: gone.map((script) => aboutScript(script, checker, isNeeded(script))),
    note,
    restore: (git: TreeId) => editTree(repository, git, edits),
  };
}

function aboutScript(script: GoneScript, { policy }: Checker, isPutBack: boolean): Reason {
  const { file, name, successor, wasCopied, callers } = script;
  const what = name ? `The script "${name}" in ${file}` : file;
  const checks = policy.check.filter(({ run = '' }) => callers.includes(run)).map((check) => `"${check.name}"`);
  const caller = checks.length > 0 ? `the check ${checks.join(' and ')}` : `\`${callers[0]}\``;
  const fate = isPutBack ? "ran with the base's script" : 'did not run';
  if (wasCopied) {
    return approval(CODE, `${what} no longer runs \`${callers[0]}\`, so ${caller} ${fate}.`, {
      where: { file },
      detail: `${POLICY_FILE} has a copy of that command. Once this lands, change or remove it there and commit it.`,
    });
  }
  const fix = successor ? `call "${successor}" there` : 'change or remove that command there';
  return approval(CODE, `${what} is ${successor ? `now "${successor}"` : 'gone'}, so ${caller} ${fate}.`, {
    where: { file },
    detail: `${POLICY_FILE} has \`${callers.join('` and `')}\`. Once this lands, no task can be judged until you ${fix} and commit it.`,
  });
}
