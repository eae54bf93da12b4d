import type { JudgeContext } from '../../judge/verdict.ts';
import { asAssayError } from '../../kernel/errors.ts';
import type { CommitId } from '../../kernel/git/repository.ts';
import { type Policy, parsePolicy, workingPolicy } from '../../kernel/policy/policy.ts';
import { Project } from '../../kernel/project.ts';
import { openSandbox } from '../../sandbox/open.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { examineBaseline, examineCanary, examinePolicy } from './checks.ts';
import { type Finding, type Remark, type Subject, warning } from './finding.ts';
import { examineAgent, examineGit, examineKey, examineSandbox } from './machine.ts';

export interface Examination extends Pick<JudgeContext, 'extensions' | 'signal' | 'onStep'> {
  onFinding?(finding: Finding): void;
}

/** Tries all that a task needs, and pays no agent. It goes on after a failure, with what does not depend on it. */
export async function examine(folder: string, { onFinding, ...options }: Examination = {}): Promise<Finding[]> {
  const findings: Finding[] = [];
  const { signal } = options;
  const holds = async (subject: Subject, look: () => Remark | Promise<Remark>) => {
    const finding = { subject, ...(await remarkOf(look, signal)) };
    findings.push(finding);
    onFinding?.(finding);
    return finding.status !== 'failed';
  };

  if (!(await holds('git', examineGit))) return findings;
  const project = await Project.open(folder);
  let policy: Policy | undefined;
  let base: CommitId | undefined;
  await holds('policy', async () => {
    policy = workingPolicy(project.root);
    if (!project.repository) return warning('This folder is not in a git repository.', 'Tasks need one.');
    const { base: tried, ...remark } = await examinePolicy(project.repository, policy);
    base = tried;
    return remark;
  });
  await holds('key', () => examineKey(project));

  let sandbox: Sandbox | undefined;
  await holds('sandbox', async () => {
    const opened = await openSandbox(project, policy ?? parsePolicy(Buffer.alloc(0)));
    const remark = await examineSandbox(opened, signal);
    if (remark.status === 'ok') sandbox = opened;
    return remark;
  });
  if (!policy?.check.length) return findings;
  const known = policy;
  await holds('agent', () => examineAgent(known, sandbox, signal));

  if (!base || !sandbox) return findings;
  const [commit, context] = [base, { project, sandbox, ...options }];
  if (await holds('baseline', () => examineBaseline(commit, context))) {
    await holds('canary', () => examineCanary(commit, context));
  }
  return findings;
}

async function remarkOf(look: () => Remark | Promise<Remark>, signal?: AbortSignal): Promise<Remark> {
  try {
    return await look();
  } catch (thrown) {
    signal?.throwIfAborted();
    const error = asAssayError(thrown);
    if (!error) throw thrown;
    return { status: 'failed', message: error.message, hint: error.hint, at: error.at };
  }
}
