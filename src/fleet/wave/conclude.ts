import type { AgentEnding, Sighting } from '../../agents/agent.ts';
import { type Finding, stepEvidence } from '../../judge/steps/evidence.ts';
import type { Verdict } from '../../judge/verdict.ts';
import { type Digest, digestOf } from '../../kernel/digest.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import type { Project } from '../../kernel/project.ts';
import { approval, forAgent, type Outcome, type Reason } from '../../kernel/reason.ts';
import type { StepEvidence } from '../../kernel/receipts/evidence.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { hasNoExam } from '../../tasks/exam.ts';
import { recordVerdictIncidents } from '../../tasks/incidents/record.ts';
import { type Attempt, attemptsSpent, currentRound, outOfAttempts, overBudget, type Task } from '../../tasks/task.ts';

/** Logs a verdict, and in the same step what follows from it. */
export function conclude(
  project: Project,
  policy: Policy,
  id: string,
  judged: Verdict,
  judgedAs: Exclude<Outcome, 'error'>,
): void {
  const backlog = new Backlog(project);
  const attempt = backlog.get(id).attempts.at(-1);
  const { ending, sightings } = attempt?.lane ?? {};
  const trajectory = sightings && trajectoryOf(project.store.getJson(sightings));
  const cutShort = whyUnfinished(ending);
  const doubts =
    judgedAs === 'refused'
      ? []
      : [
          ...(trajectory?.reasons ?? []),
          ...(cutShort ? [unfinished(cutShort)] : []),
          ...openDispute(project, attempt, judged),
        ];
  const outcome = doubts.length > 0 ? 'needs-approval' : judgedAs;
  const steps = [...judged.evidence.steps, ...(trajectory ? [stepEvidence('trajectory', trajectory)] : [])];
  // A review has the last word.
  steps.sort((a, b) => Number(a.step === 'review') - Number(b.step === 'review'));
  const evidence = { ...judged.evidence, steps };
  const verdict: Verdict = { ...judged, outcome, reasons: [...judged.reasons, ...doubts], evidence };
  const stored = project.store.putJson(verdict);
  const codes = [...new Set(forAgent(verdict.reasons).map(({ code }) => code))];
  const facts = {
    outcome,
    verdict: stored,
    codes,
    fingerprint: fingerprintOf(verdict),
    uncharged: (outcome === 'refused' && isUncharged(backlog.get(id), verdict)) || undefined,
    exam: verdict.examined && project.store.putJson(verdict.examined.exam),
  };
  project.log.transaction(() => {
    const task = backlog.record({ type: 'task.judged', task: id, ...facts });
    recordVerdictIncidents(project, task, verdict, stored);
    const why = outcome === 'refused' && whyToStop(task, policy);
    if (why) backlog.recordIf('queued', { type: 'task.failed', task: id, why });
  });
}

/** A failed exam sends the work back while another attempt could help. After that, it is a person's question. */
export function withExamSettled(task: Task, policy: Policy, verdict: Verdict): Verdict {
  const withStep = (step: StepEvidence) => ({
    ...verdict.evidence,
    steps: [...verdict.evidence.steps.filter((old) => old.step !== 'exam'), step],
  });
  if (hasNoExam(task)) {
    const note = "neither of the examiner's two exams was kept, so a reviewer stood in";
    return { ...verdict, evidence: withStep({ step: 'exam', status: 'unavailable', note }) };
  }
  if (!verdict.reasons.some(isExamFailure) || verdict.outcome === 'error') return verdict;
  const { lane, byHand } = task.attempts.at(-1) ?? {};
  const before = currentRound(task).findLast(({ judged }) => judged)?.judged;
  const isLast = byHand || attemptsSpent(task) + Number(!isUncharged(task, verdict)) >= task.options.attempts;
  const isStuck = isLast || before?.fingerprint === fingerprintOf(verdict) || overBudget(task, policy);
  if (verdict.outcome !== 'refused' && (isStuck || lane?.dispute || lane?.gaveUp)) return verdict;
  const reasons = verdict.reasons.map(
    (reason): Reason => (isExamFailure(reason) ? { ...reason, outcome: 'refused' } : reason),
  );
  return { ...verdict, outcome: 'refused', reasons, evidence: withStep({ step: 'exam', status: 'failed' }) };
}

/** Whether `withExamSettled` will send a failed exam back, whatever else the verdict says. */
export function mayResit(task: Task, policy: Policy): boolean {
  const { lane, byHand } = task.attempts.at(-1) ?? {};
  const isFirstOfMany = task.options.attempts > 1 && !currentRound(task).some(({ judged }) => judged);
  return isFirstOfMany && !byHand && !lane?.dispute && !lane?.gaveUp && !overBudget(task, policy);
}

/** A worker may bend its work to a test that it holds to be wrong. One that saw no test has nothing to dispute. */
function openDispute({ store }: Project, attempt: Attempt | undefined, { reasons }: Verdict): Reason[] {
  const dispute = attempt?.exam && attempt.lane?.dispute;
  if (!dispute || reasons.some(isExamFailure)) return [];
  const message = 'The work passes its exam, but the worker says that one of its tests is wrong.';
  return [approval('exam-disputed', message, { detail: String(store.get(dispute)) })];
}

function isExamFailure({ code }: Reason): boolean {
  return code === 'exam-failed';
}

/** A lane that began before there was an exam could not know the names that its visible tests use. */
function isUncharged({ attempts }: Task, { examined, reasons }: Verdict): boolean {
  const isOnlyExam = reasons.every((reason) => isExamFailure(reason) || reason.outcome === 'needs-approval');
  return !attempts.at(-1)?.exam && examined?.failedVisible === true && isOnlyExam;
}

function fingerprintOf({ reasons }: Verdict): Digest {
  return digestOf(
    reasons.map(({ code, where, message }) => [code, where?.file, where?.test, message].join('\0')).sort(),
  );
}

function trajectoryOf(sightings: Sighting[]): Finding {
  const reasons = sightings
    .filter(({ isDeliberate }) => isDeliberate)
    .map(({ summary, file, detail }) =>
      approval('trajectory', summary, { where: file ? { file } : undefined, detail }),
    );
  return { reasons, note: sightings.map(({ summary }) => summary).join(' ') };
}

function whyUnfinished(ending: AgentEnding | undefined): string | undefined {
  if (ending?.kind === 'stalled') return 'The agent was ended for being idle.';
  if (ending?.kind === 'over-budget') return 'The agent was ended at its budget.';
  return ending?.kind === 'finished' && ending.unfinished ? ending.note : undefined;
}

/** Half of a task can pass every check, and only a person can tell. */
function unfinished(detail: string): Reason {
  return approval('lane-cut-short', 'The agent did not finish, so its work may be half done.', { detail });
}

function whyToStop(task: Task, policy: Policy): string | undefined {
  const [last, before] = currentRound(task)
    .filter(({ judged }) => judged)
    .reverse();
  if (last?.lane?.gaveUp) return 'The agent gave up.';
  const spent = outOfAttempts(task);
  if (spent) return spent;
  if (last && last.judged?.fingerprint === before?.judged?.fingerprint)
    return 'It was refused twice for the same reasons.';
  return overBudget(task, policy);
}
