import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';

const IDENTITY = ['-c', 'user.name=GitHub', '-c', 'user.email=noreply@example.invalid'];

const listed = (runs) =>
  Object.entries(runs).map(([name, conclusion]) => ({
    name,
    conclusion,
    status: conclusion ? 'completed' : 'in_progress',
  }));

/** What GitHub does with one real bare repository. A method named by an operation's id answers that operation. */
export class Forge {
  pulls = [];
  issues = [];
  comments = [];
  statuses = [];
  /** As {number, by, state, body, comments: [{path, line, body}]}. */
  reviews = [];
  writers = ['maintainer'];
  /** Runs of Actions on every commit, as {workflow, event, jobs: {name: conclusion}}. Each is a suite of check runs. */
  workflowRuns = [];
  /** More rules of rulesets, as GitHub gives them. */
  rules = [];
  /** The check runs on a commit, as {name: conclusion}. Null is still running. */
  runs = (_sha) => ({});
  /** Branch protection on main. `reviews` holds every pull request that is not `approved`. */
  protection = { contexts: [], strict: false, reviews: false };
  /** Checks that a ruleset requires. */
  ruleset = [];
  methods = ['squash', 'rebase', 'merge'];
  /** Whether the token is an administrator's, which merges past every rule. */
  isAdmin = false;
  #merges = new Map();

  constructor(dir, env) {
    Object.assign(this, { dir, env });
    mkdirSync(dir, { recursive: true });
    this.git('init', '-q', '--bare', '-b', 'main');
  }

  git(...args) {
    const options = { cwd: this.dir, env: this.env, encoding: 'utf8', stdio: 'pipe' };
    return execFileSync('git', [...IDENTITY, ...args], options).trimEnd();
  }

  branches() {
    const lines = this.git('for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads/').split('\n');
    return Object.fromEntries(lines.map((line) => line.split(' ')));
  }

  /** Follows its branch while it is open. Deleting the branch closes it. */
  pull(number) {
    const pull = this.pulls.find((one) => one.number === Number(number));
    if (pull.state !== 'open') return pull;
    const branches = this.branches();
    if (!branches[pull.ref]) return Object.assign(pull, { state: 'closed' });
    if (pull.sha !== branches[pull.ref]) this.git('update-ref', `refs/pull/${number}/head`, branches[pull.ref]);
    return Object.assign(pull, { sha: branches[pull.ref], tip: branches[pull.base] });
  }

  /** Also the merge button, for a person. */
  merge(number, { merge_method: method = 'merge', commit_title: title, commit_message: message = '' } = {}) {
    const pull = this.pull(number);
    const { tree } = this.#tryMerge(pull);
    const words =
      method === 'rebase' ? this.git('log', '-1', '--format=%B', pull.sha) : `${title ?? pull.title}\n\n${message}`;
    const parents = ['-p', pull.tip, ...(method === 'merge' ? ['-p', pull.sha] : [])];
    const commit = this.git('commit-tree', tree, ...parents, '-m', words);
    this.git('update-ref', `refs/heads/${pull.base}`, commit, pull.tip);
    Object.assign(pull, { state: 'closed', mergedAs: commit });
    return commit;
  }

  latestStatuses(sha) {
    return [...new Map(this.statuses.filter((one) => one.sha === sha).map((one) => [one.context, one])).values()];
  }

  'repos/get'() {
    const [squash, rebase, merge] = ['squash', 'rebase', 'merge'].map((method) => this.methods.includes(method));
    const allowed = { allow_squash_merge: squash, allow_rebase_merge: rebase, allow_merge_commit: merge };
    return [200, { name: 'widgets', owner: { login: 'acme' }, ...allowed }];
  }

  'repos/get-branch'({ branch }) {
    const { contexts } = this.protection;
    const checks = contexts.map((context) => ({ context, app_id: null }));
    return [200, { name: branch, protection: { required_status_checks: { contexts, checks } } }];
  }

  'repos/get-branch-rules'(_params, _body, page) {
    const rule = (context) => ({
      type: 'required_status_checks',
      parameters: { strict_required_status_checks_policy: false, required_status_checks: [{ context }] },
    });
    return [200, page([{ type: 'deletion' }, ...this.ruleset.map(rule), ...this.rules])];
  }

  'pulls/list'({ head, state = 'open' }, _body, page) {
    const fits = (pull) => `acme:${pull.ref}` === head && ['all', pull.state].includes(state);
    return [200, page(this.pulls.filter(fits)).map(({ number }) => this.#brief(this.pull(number)))];
  }

  /** GitHub itself refuses a second open pull request for a branch. This does not, so that a test would see the attempt. */
  'pulls/create'(_params, { head, base, title, body }) {
    if (!this.branches()[head])
      return [422, { message: 'Validation Failed', errors: [{ field: 'head', code: 'invalid' }] }];
    const number = this.pulls.length + this.issues.length + 1;
    this.pulls.push({ number, ref: head, base, title, body, state: 'open' });
    return [201, this.#brief(this.pull(number))];
  }

  'pulls/get'({ pull_number }) {
    const pull = this.pull(pull_number);
    const state = pull.state === 'open' && !pull.isComputing?.() ? this.#mergeability(pull) : 'unknown';
    const mergeable = state === 'unknown' ? null : state !== 'dirty';
    return [200, { ...this.#brief(pull), merged: Boolean(pull.mergedAs), mergeable, mergeable_state: state }];
  }

  'pulls/merge'({ pull_number }, body) {
    const pull = this.pull(pull_number);
    if (body.sha && body.sha !== pull.sha)
      return [409, { message: 'Head branch was modified. Review and try the merge again.' }];
    const state = pull.state === 'open' ? this.#mergeability(pull) : 'closed';
    const allowed = ['clean', ...(this.isAdmin ? ['blocked', 'behind'] : [])];
    if (!allowed.includes(state)) return [405, { message: 'Pull Request is not mergeable' }];
    if (!this.methods.includes(body.merge_method)) return [405, { message: 'That merge method is not allowed.' }];
    return [200, { sha: this.merge(pull_number, body), merged: true, message: 'Pull Request successfully merged' }];
  }

  'repos/create-commit-status'({ sha }, body) {
    this.git('cat-file', '-e', sha);
    this.statuses.push({ sha, ...body });
    return [201, body];
  }

  'repos/get-combined-status-for-ref'({ ref }, _body, page) {
    const all = this.latestStatuses(ref).map(({ context, state }) => ({ context, state }));
    return [200, { sha: ref, total_count: all.length, statuses: page(all) }];
  }

  'checks/list-for-ref'({ ref }, _body, page) {
    const suites = [...this.workflowRuns.map(({ jobs }) => jobs), this.runs(ref)];
    const all = suites.flatMap((jobs, id) =>
      listed(jobs).map((run) => ({ ...run, head_sha: ref, check_suite: { id } })),
    );
    return [200, { total_count: all.length, check_runs: page(all) }];
  }

  'actions/list-workflow-runs-for-repo'(_params, _body, page) {
    const all = this.workflowRuns.map(({ workflow, event = 'pull_request', jobs }, id) => {
      const conclusion = Object.values(jobs).find((one) => one !== 'success');
      return {
        id,
        check_suite_id: id,
        workflow_id: workflow,
        event,
        conclusion: conclusion === undefined ? 'success' : conclusion,
      };
    });
    return [200, { total_count: all.length, workflow_runs: page(all) }];
  }

  'actions/list-jobs-for-workflow-run'({ run_id }, _body, page) {
    return [200, { jobs: page(listed(this.workflowRuns[run_id].jobs)) }];
  }

  'pulls/list-reviews'({ pull_number }, _body, page) {
    return [
      200,
      page(this.#reviewsOf(pull_number)).map(({ id, by, state, body = '' }) => ({
        id,
        state,
        body,
        user: { login: by },
      })),
    ];
  }

  'pulls/list-review-comments'({ pull_number }, _body, page) {
    const diff_hunk = '@@ -0,0 +1 @@\n+quoted';
    const all = this.#reviewsOf(pull_number).flatMap(({ id, comments = [] }) =>
      comments.map((one) => ({ ...one, diff_hunk, pull_request_review_id: id })),
    );
    return [200, page(all)];
  }

  'repos/get-collaborator-permission-level'({ username }) {
    return [200, { permission: this.writers.includes(username) ? 'write' : 'read' }];
  }

  #reviewsOf(pull) {
    return this.reviews.map((review, id) => ({ ...review, id })).filter(({ number }) => number === Number(pull));
  }

  'issues/list-comments'({ issue_number }, _body, page) {
    return [
      200,
      page(this.comments.filter(({ number }) => number === Number(issue_number))).map(({ body }) => ({ body })),
    ];
  }

  'issues/create-comment'({ issue_number }, { body }) {
    this.comments.push({ number: Number(issue_number), body });
    return [201, { body }];
  }

  'issues/get'({ issue_number }) {
    const issue = this.issues.find(({ number }) => number === Number(issue_number));
    return issue ? [200, issue] : [404, { message: 'Not Found' }];
  }

  'issues/list-for-repo'({ labels, state = 'open', direction = 'desc' }, _body, page) {
    const fits = (issue) => issue.state === state && labels.split(',').every((label) => issue.labels.includes(label));
    const found = this.issues.filter(fits);
    return [200, page(direction === 'asc' ? found : found.reverse())];
  }

  #brief({ number, state, title, body, ref, sha, base, mergedAs, draft = false }) {
    const html_url = `https://forge.invalid/acme/widgets/pull/${number}`;
    const ends = { head: { ref, sha }, base: { ref: base } };
    return { number, state, title, body, html_url, draft, ...ends, merge_commit_sha: mergedAs ?? null };
  }

  #mergeability(pull) {
    const { tree, isBehind } = this.#tryMerge(pull);
    const { contexts, strict, reviews } = this.protection;
    const results = { ...this.runs(pull.sha) };
    for (const { context, state } of this.latestStatuses(pull.sha)) results[context] = state;
    const passed = (name) => ['success', 'neutral', 'skipped'].includes(results[name]);
    if (!tree) return 'dirty';
    if (strict && isBehind) return 'behind';
    return [...contexts, ...this.ruleset].every(passed) && (!reviews || pull.approved) ? 'clean' : 'blocked';
  }

  #tryMerge({ tip, sha }) {
    if (!this.#merges.has(tip + sha)) {
      const result = { isBehind: this.git('merge-base', tip, sha) !== tip };
      try {
        result.tree = this.git('merge-tree', '--write-tree', tip, sha);
      } catch (error) {
        if (error.status !== 1) throw error;
      }
      this.#merges.set(tip + sha, result);
    }
    return this.#merges.get(tip + sha);
  }
}
