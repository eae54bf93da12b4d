import type { Baseline } from '../judge/baseline.ts';
import type { Answer, Question, QuestionKind } from '../judge/questions.ts';
import type { JudgeHooks, Verdict } from '../judge/verdict.ts';
import type { TreeId } from '../kernel/git/repository.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import type { Stored } from '../kernel/store.ts';
import { errorCode } from '../util/errors.ts';
import { Recent } from '../util/recent.ts';
import type { Runs } from './protocol.ts';
import { type RemoteSettings, type Requests, sendingAgainIfLost } from './requests.ts';

const TREES_REMEMBERED = 1024;

export interface Asked<Kind extends QuestionKind = QuestionKind> {
  kind: Kind;
  question: Question<Kind>;
  agents: string[];
}

/** Has workers answer the judge's questions. */
export class Questions {
  /** What the checks said of a tree, so that the next worker with the same tools need not run them again. */
  readonly #runs = new Map<TreeId, Stored<Runs>>();
  readonly #baselines = new Recent<Baseline>(16);
  #underWay = Promise.resolve();

  constructor(
    private readonly project: Project,
    private readonly requests: Requests,
    private readonly closing: AbortSignal,
  ) {}

  async ask<Kind extends QuestionKind>(
    asked: Asked<Kind>,
    terms: RemoteSettings,
    hooks: JudgeHooks,
  ): Promise<Answer<Kind>> {
    hooks.signal?.throwIfAborted();
    const answer = asked.kind === 'baseline' ? this.#baseline(asked, terms, hooks) : this.#send(asked, terms, hooks);
    return answer as Promise<Answer<Kind>>;
  }

  /** Once `closing` has aborted: when the baselines that no task waits for have been called off. */
  settled(): Promise<void> {
    return this.#underWay;
  }

  /** Tasks on one base share one answer, so none of them may cancel it. A fault is not kept. */
  async #baseline(asked: Asked, terms: RemoteSettings, { signal, onStep }: JudgeHooks): Promise<Baseline> {
    const key = JSON.stringify([asked.question.base, terms.policyFrom, terms.label]);
    const shared = this.#baselines.get(key, () => {
      const answer = this.#send(asked, terms, { signal: this.closing, onStep }) as Promise<Baseline>;
      this.#underWay = Promise.allSettled([this.#underWay, answer]).then(() => {});
      return answer;
    });
    const baseline = await new Promise<Baseline>((resolve, reject) => {
      const giveUp = () => reject(signal?.reason);
      signal?.addEventListener('abort', giveUp);
      shared.then(resolve, reject).finally(() => signal?.removeEventListener('abort', giveUp));
    });
    if (baseline.reasons.length > 0) this.#baselines.forget(key);
    // Once the user has fetched these, the same base must be sent again, with them.
    if (baseline.reasons.some(({ code }) => code === 'submodule' || code === 'git-lfs')) this.requests.sender.forget();
    return baseline;
  }

  #send({ kind, question, agents }: Asked, terms: RemoteSettings, hooks: JudgeHooks): Promise<unknown> {
    const { base } = question;
    const judged = treeIn(question);
    return sendingAgainIfLost(async () => {
      const baseTree = await requireRepository(this.project).treeOf(base);
      const runs = [baseTree, judged ?? []].flat().flatMap((tree) => this.#runs.get(tree) ?? []);
      const request = await this.requests.write({ kind, base, question, agents }, terms, judged ? [judged] : [], runs);
      const reply = await this.requests
        .reply({ request, queue: 'judge', label: terms.label }, terms.policyFrom ?? base, hooks)
        .catch((error) => {
          if (errorCode(error)?.startsWith('blob-')) this.#runs.clear();
          throw error;
        });
      hooks.signal?.throwIfAborted();
      if (reply.runs) this.#runs.set(judged ?? baseTree, reply.runs);
      if (this.#runs.size > TREES_REMEMBERED) this.#runs.delete(this.#runs.keys().next().value as TreeId);
      if (kind === 'baseline' || kind === 'regenerate') return reply.result;
      const verdict = reply.result as Verdict;
      const { sandbox, toolchain } = verdict.evidence;
      const judgedAs = kind === 'batch' ? 'batch' : 'change';
      const workers = [{ name: reply.worker, key: reply.signer, judged: judgedAs, sandbox, toolchain }];
      return { ...verdict, evidence: { ...verdict.evidence, workers } };
    });
  }
}

function treeIn(question: Question<QuestionKind>): TreeId | undefined {
  if ('candidate' in question) return question.candidate;
  if ('tip' in question) return question.tip;
  return 'tree' in question ? question.tree : undefined;
}
