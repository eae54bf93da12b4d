import { setTimeout as sleep } from 'node:timers/promises';
import type { OctokitResponse, RequestInterface } from '@octokit/types';
import type { CommitId } from '../kernel/git/repository.ts';
import { type GitHubClient, GitHubRefusal, PAGE_SIZE } from './client.ts';
import { type BranchRules, MERGE_METHODS, type MergeMethod, withRulesets } from './rules.ts';
import { type CheckRun, isReplaced, withoutCancelled } from './runs.ts';

const MERGEABILITY_WAITS_MS = [500, 1000, 2000, 4000];
const PAGE = { per_page: PAGE_SIZE };

export interface PullRequest {
  number: number;
  url: string;
  state: 'open' | 'closed' | 'merged';
  head: CommitId;
  base: string;
  /** GitHub's `mergeable_state`: clean, unstable, has_hooks, behind, dirty, blocked, draft or unknown. */
  mergeability: string;
  /** Once it is merged, the commit that the base branch moved to. */
  mergedAs?: CommitId;
}

type PullAddress = Pick<PullRequest, 'number' | 'url'>;

export interface HostedCheck {
  name: string;
  state: 'passed' | 'failed' | 'pending';
}

export interface Review {
  id: number;
  by: string;
  /** APPROVED, CHANGES_REQUESTED, COMMENTED or DISMISSED. */
  state: string;
  body: string;
}

export interface ReviewComment {
  review: number;
  path: string;
  line?: number;
  diff: string;
  body: string;
}

export interface Issue {
  number: number;
  title: string;
  body?: string | null;
  state: string;
  pull_request?: unknown;
}

/** One repository on GitHub. Every call that Assay makes is here. */
export class GitHub {
  private constructor(
    private readonly request: RequestInterface,
    private readonly where: { owner: string; repo: string },
    private readonly methods: MergeMethod[],
    readonly isReadOnly: boolean,
  ) {}

  static async open(client: GitHubClient, signal?: AbortSignal): Promise<GitHub> {
    const request = client.requester(signal);
    const { owner, repo } = client.access;
    const { data } = await request('GET /repos/{owner}/{repo}', { owner, repo });
    const allowed = {
      squash: data.allow_squash_merge,
      rebase: data.allow_rebase_merge,
      merge: data.allow_merge_commit,
    };
    const methods = MERGE_METHODS.filter((method) => allowed[method] !== false);
    // `permissions` are the user's. A token with fewer is shown no merge settings.
    const isReadOnly = data.archived || data.permissions?.push === false || allowed.squash === undefined;
    // A repository that was renamed still answers to its old name, but a search by branch needs the new one.
    return new GitHub(request, { owner: data.owner.login, repo: data.name }, methods, isReadOnly);
  }

  async findPull(branch: string): Promise<PullAddress | undefined> {
    const head = `${this.where.owner}:${branch}`;
    const { data } = await this.request('GET /repos/{owner}/{repo}/pulls', { ...this.where, head, state: 'all' });
    const found = data.find((pull) => pull.head.ref === branch);
    return found && { number: found.number, url: found.html_url };
  }

  async openPull(pull: Record<'head' | 'base' | 'title' | 'body', string>): Promise<PullAddress> {
    const { data } = await this.request('POST /repos/{owner}/{repo}/pulls', { ...this.where, ...pull });
    return { number: data.number, url: data.html_url };
  }

  /** GitHub works out mergeability in the background, once it is asked. This gives it a few seconds. */
  async pull(number: number, signal?: AbortSignal): Promise<PullRequest> {
    for (let tries = 0; ; tries++) {
      const route = 'GET /repos/{owner}/{repo}/pulls/{pull_number}';
      const { data } = await this.request(route, { ...this.where, pull_number: number });
      const wait = data.state === 'open' && data.mergeable === null && MERGEABILITY_WAITS_MS[tries];
      if (wait) await sleep(wait, undefined, { signal });
      else {
        return {
          number,
          url: data.html_url,
          state: data.merged ? 'merged' : data.state,
          head: data.head.sha as CommitId,
          base: data.base.ref,
          mergeability: data.draft ? 'draft' : data.mergeable === null ? 'unknown' : data.mergeable_state,
          mergedAs: data.merged ? (data.merge_commit_sha as CommitId) : undefined,
        };
      }
    }
  }

  /** GitHub refuses unless the pull request's head is still this commit. */
  async merge({ number, head }: PullRequest, method: MergeMethod, title: string, message: string): Promise<CommitId> {
    const { data } = await this.request('PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge', {
      ...this.where,
      pull_number: number,
      sha: head,
      merge_method: method,
      commit_title: title,
      commit_message: message,
    });
    return data.sha as CommitId;
  }

  async setStatus(sha: CommitId, context: string, state: 'success' | 'failure', description: string): Promise<void> {
    const status = { ...this.where, sha, context, state, description };
    await this.request('POST /repos/{owner}/{repo}/statuses/{sha}', status);
  }

  /** Unless a comment with the same first line is there already. */
  async commentOnce(number: number, body: string): Promise<void> {
    const issue = { ...this.where, issue_number: number };
    const first = this.request('GET /repos/{owner}/{repo}/issues/{issue_number}/comments', { ...issue, ...PAGE });
    const mark = body.slice(0, body.indexOf('\n'));
    if ((await this.#pages(first)).flat().some((comment) => comment.body?.startsWith(mark))) return;
    await this.request('POST /repos/{owner}/{repo}/issues/{issue_number}/comments', { ...issue, body });
  }

  /** GitHub has two kinds, commit statuses and check runs. `isPartial`: the token cannot read the second, as no fine-grained one can. */
  async checks(ref: string): Promise<{ reported: HostedCheck[]; isPartial: boolean }> {
    const commit = { ...this.where, ref, ...PAGE };
    const statuses = await this.#pages(this.request('GET /repos/{owner}/{repo}/commits/{ref}/status', commit));
    const runs = await this.#checkRuns(ref);
    const check = (name: string, result: string | null): HostedCheck => {
      if (result === null || result === 'pending') return { name, state: 'pending' };
      return { name, state: ['success', 'neutral', 'skipped'].includes(result) ? 'passed' : 'failed' };
    };
    const reported = [
      ...statuses.flatMap((page) => page.statuses).map(({ context, state }) => check(context, state)),
      ...withoutCancelled(runs ?? (await this.#jobs(ref))).map(({ name, conclusion }) => check(name, conclusion)),
    ];
    return { reported, isPartial: !runs };
  }

  /** GitHub gives the latest of each within a suite, and each run of a workflow is a suite of its own. */
  async #checkRuns(ref: string): Promise<CheckRun[] | undefined> {
    const first = this.request('GET /repos/{owner}/{repo}/commits/{ref}/check-runs', { ...this.where, ref, ...PAGE });
    const runs = (await this.#pages(first).catch(ifClosed))?.flatMap((page) => page.check_runs);
    if (!runs?.[0] || new Set(runs.map(({ check_suite }) => check_suite?.id)).size < 2) return runs;
    const workflows = await this.#workflowRuns(runs[0].head_sha);
    const replaced = workflows.filter((run) => isReplaced(run, workflows)).map((run) => run.check_suite_id);
    return runs.filter(({ check_suite }) => !check_suite || !replaced.includes(check_suite.id));
  }

  async #workflowRuns(head_sha: string) {
    const first = this.request('GET /repos/{owner}/{repo}/actions/runs', { ...this.where, head_sha, ...PAGE });
    return (await this.#pages(first).catch(ifClosed))?.flatMap((page) => page.workflow_runs) ?? [];
  }

  /** Each job of Actions is a check run of the same name. */
  async #jobs(head: string): Promise<CheckRun[]> {
    const workflows = await this.#workflowRuns(head);
    const found: CheckRun[] = [];
    for (const { id: run_id, name, conclusion } of workflows.filter((run) => !isReplaced(run, workflows))) {
      const first = this.request('GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs', {
        ...this.where,
        run_id,
        ...PAGE,
      });
      const jobs = (await this.#pages(first)).flatMap((page) => page.jobs);
      // A job that waits for another is not listed yet.
      found.push(
        ...jobs,
        ...(jobs.length === 0 || conclusion === null ? [{ name: name ?? 'a workflow', conclusion }] : []),
      );
    }
    return found;
  }

  /** By branch protection or by a ruleset. Both calls need only read access. */
  async rules(branch: string): Promise<BranchRules> {
    const { data } = await this.request('GET /repos/{owner}/{repo}/branches/{branch}', { ...this.where, branch });
    const first = this.request('GET /repos/{owner}/{repo}/rules/branches/{branch}', { ...this.where, branch, ...PAGE });
    const rules = (await this.#pages(first).catch(ifClosed)) ?? [];
    const checks = data.protection.required_status_checks?.contexts ?? [];
    return withRulesets({ checks, methods: this.methods }, rules.flat());
  }

  /** Oldest first, and none that is still being written. */
  async reviews(pull_number: number): Promise<Review[]> {
    const first = this.request('GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews', {
      ...this.where,
      pull_number,
      ...PAGE,
    });
    return (await this.#pages(first))
      .flat()
      .flatMap(({ id, user, state, body }) =>
        user && state !== 'PENDING' ? { id: Number(id), by: user.login, state, body } : [],
      );
  }

  async reviewComments(pull_number: number): Promise<ReviewComment[]> {
    const first = this.request('GET /repos/{owner}/{repo}/pulls/{pull_number}/comments', {
      ...this.where,
      pull_number,
      ...PAGE,
    });
    return (await this.#pages(first))
      .flat()
      .map(({ pull_request_review_id: review, path, line, diff_hunk: diff, body }) => ({
        review: Number(review),
        path,
        line,
        diff,
        body,
      }));
  }

  async mayPush(username: string): Promise<boolean> {
    const route = 'GET /repos/{owner}/{repo}/collaborators/{username}/permission';
    const reply = await this.request(route, { ...this.where, username }).catch(ifClosed);
    return ['admin', 'write'].includes(reply?.data.permission ?? '');
  }

  async issue(number: number): Promise<Issue> {
    const route = 'GET /repos/{owner}/{repo}/issues/{issue_number}';
    return (await this.request(route, { ...this.where, issue_number: number })).data;
  }

  /** The open issues that have all of these labels, oldest first. GitHub counts pull requests among them. */
  async issuesLabelled(labels: string[]): Promise<Issue[]> {
    const query = { ...this.where, ...PAGE, labels: labels.join(','), state: 'open', direction: 'asc' } as const;
    return (await this.#pages(this.request('GET /repos/{owner}/{repo}/issues', query))).flat();
  }

  async #pages<Page>(first: Promise<OctokitResponse<Page>>): Promise<Page[]> {
    const pages: Page[] = [];
    for (let reply = await first; ; ) {
      pages.push(reply.data);
      const next = /<([^<>]+)>;\s*rel="next"/.exec(reply.headers.link ?? '')?.[1];
      if (!next) return pages;
      reply = await this.request({ method: 'GET', url: next });
    }
  }
}

/** For what some tokens, plans and older servers do not have. */
function ifClosed(error: unknown): undefined {
  if (error instanceof GitHubRefusal && [403, 404].includes(error.status)) return undefined;
  throw error;
}
