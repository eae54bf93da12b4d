// All that a wave asks of the judge. Each question and each answer is plain JSON, so any machine can answer.
import type { CommitId, TreeId } from '../kernel/git/repository.ts';
import { checkBaseline } from './baseline.ts';
import { judgeBatch } from './batch.ts';
import type { Paper } from './exam/paper.ts';
import { regenerate } from './generated.ts';
import { judge } from './judge.ts';
import type { JudgeContext, JudgeHooks, Submission } from './verdict.ts';

const exams = () => import('./exam/check.ts');

const ANSWERS = {
  baseline: ({ base }: { base: CommitId }, context: JudgeContext) => checkBaseline(base, context),
  change: judge,
  spec: async (spec: Submission, context: JudgeContext) => (await exams()).judgeSpec(spec, context),
  exam: async ({ paper, ...solution }: Submission & { paper: Paper }, context: JudgeContext) =>
    (await exams()).checkExam(solution, paper, context),
  batch: judgeBatch,
  regenerate: async ({ base, tree }: { base: CommitId; tree: TreeId }, context: JudgeContext) => ({
    tree: await regenerate(base, tree, context),
  }),
};

export type QuestionKind = keyof typeof ANSWERS;
export type Question<Kind extends QuestionKind> = Parameters<(typeof ANSWERS)[Kind]>[0];
export type Answer<Kind extends QuestionKind> = Awaited<ReturnType<(typeof ANSWERS)[Kind]>>;

/** The judge, wherever it runs. A copy with other hooks asks with those. */
export interface Judge extends JudgeHooks {
  /** The work must not hold the credentials of these `agents`. */
  ask<Kind extends QuestionKind>(kind: Kind, question: Question<Kind>, agents?: string[]): Promise<Answer<Kind>>;
}

export function judgeHere(context: JudgeContext, credentialsOf = (_agent: string): string[] => []): Judge {
  return {
    signal: context.signal,
    onStep: context.onStep,
    ask(kind, question, agents = []) {
      const { signal, onStep } = this;
      const answer = ANSWERS[kind] as (question: unknown, context: JudgeContext) => Promise<Answer<typeof kind>>;
      return answer(question, { ...context, signal, onStep, credentials: agents.flatMap(credentialsOf) });
    },
  };
}
