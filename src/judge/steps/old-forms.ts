import type { Reason } from '../../kernel/reason.ts';
import type { Judging } from '../loop.ts';
import { labelOf } from '../run/results.ts';
import type { JudgedChange } from './change.ts';
import type { Checked } from './checks.ts';
import { withReasons } from './evidence.ts';
import { listed } from './reasons.ts';

/** What was found, where each edit of a test says whether the tests that it bears on still pass as they were. */
export function withOldForms({ findings, waived }: Judging, change: JudgedChange, { authored, oldFormFails }: Checked) {
  const { checker, edits, baseline, taskFiles } = change;
  const old = [
    ...baseline.results.tests.filter(({ status, file }) => status === 'passed' && !taskFiles.includes(file)),
    ...authored.in(taskFiles).filter(({ status }) => status !== 'skipped'),
  ];
  const described = (edit: Reason): Reason => {
    if (!edits.includes(edit)) return edit;
    if (checker.suites.length === 0) {
      if (oldFormFails === undefined) return edit;
      // An exit code does not show that this test ran at all.
      return { ...edit, message: `${edit.message} The checks ${oldFormFails ? 'fail' : 'pass'} with the old version.` };
    }
    const inFile = old.filter(({ file }) => file === edit.where?.file);
    const titles = edit.where?.test?.split(/…| > /);
    const alike = titles ? inFile.filter(({ name }) => titles.every((title) => name.includes(title))) : [];
    const same = alike.filter(({ name }) => name === edit.where?.test);
    const named = same.length > 0 ? same : alike;
    const isSupport = !checker.testFiles.has(edit.where?.file ?? '');
    const tests = named.length > 0 ? named : isSupport ? old : inFile;
    if (tests.length === 0) return { ...edit, message: `${edit.message} No check ran the old version.` };
    const failing = tests.filter((test) => authored.statusOf(test) !== 'passed');
    if (failing.length === 0 || named.length === 1) return saying(edit, failing.length > 0);
    const names = `No longer passing as they were written:\n${listed(failing.map(labelOf))}`;
    return { ...saying(edit, true), detail: [edit.detail, names].filter(Boolean).join('\n') };
  };
  return { findings: withReasons(findings, (reasons) => reasons.map(described)), waived: waived.map(described) };
}

function saying(edit: Reason, fails: boolean): Reason {
  return { ...edit, message: `${edit.message} The old version ${fails ? 'fails on the new code' : 'still passes'}.` };
}
