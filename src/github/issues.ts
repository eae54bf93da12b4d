import { findPolicyAt } from '../kernel/policy/policy.ts';
import { workingPolicy } from '../kernel/policy/working.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { findTarget } from '../kernel/target.ts';
import { trusted } from '../kernel/trust/trusted.ts';
import { addTasks, type NewTask } from '../tasks/add.ts';
import { Backlog } from '../tasks/backlog.ts';
import { summarize, type TaskSummary } from '../tasks/summary.ts';
import { AssayError } from '../util/errors.ts';
import { accessTo } from './access.ts';
import { GitHubClient, GitHubRefusal } from './client.ts';
import { GitHub, type Issue } from './github.ts';

export interface IssueChoice {
  numbers: number[];
  /** An issue must have all of them. */
  labels: string[];
}

/**
 * Adds a task for each issue that has none yet: all of them, or none.
 * An issue gives its title and body as the prompt. Every option comes from the caller.
 */
export async function importIssues(
  project: Project,
  { numbers, labels }: IssueChoice,
  options: Omit<NewTask, 'prompt' | 'issue'> = {},
  signal?: AbortSignal,
): Promise<{ tasks: TaskSummary[]; known: TaskSummary[] }> {
  if (labels.some((label) => label.trim() === '')) throw new AssayError('usage', 'A label is empty.');
  const access = await accessTo(requireRepository(project), await remoteOf(project));
  const github = await GitHub.open(new GitHubClient(access), signal);
  const found = labels.length > 0 ? (await github.issuesLabelled(labels)).filter((issue) => !issue.pull_request) : [];
  for (const number of numbers) found.push(await openIssue(github, number));

  const issues = new Map(found.map((issue) => [issue.number, issue]));
  const known = new Backlog(project).all().filter(({ issue }) => issue && issues.has(issue));
  for (const { issue = 0 } of known) issues.delete(issue);
  if (options.id !== undefined && issues.size > 1)
    throw new AssayError('usage', `--id names one task, and there are ${issues.size} issues.`);
  const wanted = [...issues.values()].map(({ number, title, body }) => ({
    ...options,
    id: options.id ?? `issue-${number}`,
    issue: number,
    prompt: `${title}\n\n${body ?? ''}`.replaceAll('\r\n', '\n').trim(),
  }));
  return { tasks: (await addTasks(project, wanted)).map(summarize), known: known.map(summarize) };
}

/** The target's policy names it, so that a checked-out branch cannot choose whose issues become prompts. */
async function remoteOf(project: Project): Promise<string> {
  const repository = requireRepository(project);
  const policy = (await findPolicyAt(repository, (await findTarget(repository)).tip)) ?? workingPolicy(project.root);
  return trusted(project, policy).land.remote ?? 'origin';
}

async function openIssue(github: GitHub, number: number): Promise<Issue> {
  const refuse = (what: string) => new AssayError('bad-issue', `#${number} ${what}.`, { exitCode: 1 });
  const issue = await github.issue(number).catch((error) => {
    const isAbsent = error instanceof GitHubRefusal && [404, 410].includes(error.status);
    throw isAbsent ? refuse('is no issue of this repository') : error;
  });
  if (issue.pull_request) throw refuse('is a pull request, not an issue');
  // GitHub redirects to an issue that was transferred.
  if (issue.number !== number) throw refuse('has moved to another repository');
  if (issue.state !== 'open') throw refuse('is closed');
  return issue;
}
