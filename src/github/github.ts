import { setTimeout as sleep } from 'node:timers/promises';
import type { OctokitResponse, RequestInterface } from '@octokit/types';
import type { CommitId } from '../kernel/git/repository.ts';
import { type GitHubClient, GitHubRefusal, PAGE_SIZE } from './client.ts';

const MERGEABILITY_WAITS_MS = [500, 1000, 2000, 4000];
const PAGE = { per_page: PAGE_SIZE };

export type MergeMethod = 'squash' | 'rebase' | 'merge';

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
    /** The first that the repository allows. */
    readonly mergeMethod: MergeMethod,
  ) {}

  static async open(client: GitHubClient, signal?: AbortSignal): Promise<GitHub> {
    const request = client.requester(signal);
    const { owner, repo } = client.access;
    const { data } = await request('GET /repos/{owner}/{repo}', { owner, repo });
    const method = data.allow_squash_merge !== false ? 'squash' : data.allow_rebase_merge ? 'rebase' : 'merge';
    // A repository that was renamed still answers to its old name, but a search by branch needs the new one.
    return new GitHub(request, { owner: data.owner.login, repo: data.name }, method);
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

  /** GitHub has two kinds, commit statuses and check runs, and gives the latest of each. */
  async checks(ref: CommitId): Promise<HostedCheck[]> {
    const commit = { ...this.where, ref, ...PAGE };
    const statuses = await this.#pages(this.request('GET /repos/{owner}/{repo}/commits/{ref}/status', commit));
    const runs = await this.#pages(this.request('GET /repos/{owner}/{repo}/commits/{ref}/check-runs', commit));
    const check = (name: string, result: string | null): HostedCheck => {
      if (result === null || result === 'pending') return { name, state: 'pending' };
      return { name, state: ['success', 'neutral', 'skipped'].includes(result) ? 'passed' : 'failed' };
    };
    return [
      ...statuses.flatMap((page) => page.statuses).map(({ context, state }) => check(context, state)),
      ...runs.flatMap((page) => page.check_runs).map(({ name, conclusion }) => check(name, conclusion)),
    ];
  }

  /** By branch protection or by a ruleset. Both calls need only read access. */
  async requiredChecks(branch: string): Promise<string[]> {
    const { data } = await this.request('GET /repos/{owner}/{repo}/branches/{branch}', { ...this.where, branch });
    const first = this.request('GET /repos/{owner}/{repo}/rules/branches/{branch}', { ...this.where, branch, ...PAGE });
    const rules = await this.#pages(first).catch((error) => {
      // Some plans, and older servers, have no rulesets.
      if (error instanceof GitHubRefusal && [403, 404].includes(error.status)) return [];
      throw error;
    });
    const statusRules = rules.flat().filter((rule) => rule.type === 'required_status_checks');
    const ruled = statusRules.flatMap((rule) => rule.parameters?.required_status_checks ?? []);
    return [...(data.protection.required_status_checks?.contexts ?? []), ...ruled.map(({ context }) => context)];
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
