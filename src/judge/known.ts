import type { Evidence, ExamEvidence } from '../kernel/receipts/evidence.ts';
import type { Verdict } from './verdict.ts';

/** Gives a verdict its first line, which says how much is known: who wrote the tests that passed, and how sharp they are. */
export function withKnown(verdict: Verdict): Verdict {
  const { exam, heldout, newTests, strength, steps, checks } = verdict.evidence;
  if (checks.length === 0 && !exam) return verdict;
  const independent = [
    exam && describeExam(exam),
    newTests?.given && `${tests(newTests.given)} that came with the task passed`,
    heldout?.passed && `${tests(heldout.passed, 'held-out ')} passed`,
  ].filter(Boolean);
  const mutants = strength && strength.caught + strength.survivors.length;
  const parts = [
    ...(independent.length > 0 ? independent : [describeOwn(verdict.evidence)]),
    mutants && `${strength.caught} of ${mutants} ${mutants === 1 ? 'mutant' : 'mutants'} caught`,
    steps.some(({ step, status }) => step === 'review' && status === 'passed') && 'a reviewer had no objection',
  ];
  return { ...verdict, evidence: { ...verdict.evidence, known: parts.filter(Boolean).join('; ') } };
}

function describeExam({ passed, failed, hidden }: ExamEvidence): string {
  if (passed + failed === 0) return 'an independent examiner found no behaviour to test';
  if (failed > 0) return `${failed} of ${tests(passed + failed)} by an independent examiner failed`;
  const unseen = passed === 1 ? ', and was hidden' : `, ${hidden} of them hidden`;
  return `${tests(passed)} by an independent examiner passed${hidden > 0 ? unseen : ''}`;
}

function describeOwn({ checks, newTests }: Evidence): string {
  if (checks.every(({ kind }) => kind !== 'in-process')) return "only the checks' exit codes";
  return newTests?.own ? `only the ${newTests.by}'s own tests` : 'only the tests that were there before';
}

function tests(count: number, kind = ''): string {
  return `${count} ${kind}${count === 1 ? 'test' : 'tests'}`;
}
