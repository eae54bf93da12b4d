import type { JudgeHooks } from '../../judge/verdict.ts';
import { judgeContext } from '../../judging/context.ts';
import { workingPolicy } from '../../kernel/policy/working.ts';
import { Project } from '../../kernel/project.ts';
import { type TrustedPolicy, trusted } from '../../kernel/trust/trusted.ts';
import { asAssayError, orElse } from '../../util/errors.ts';
import { examineBaseline, examineCanary, examinePolicy } from './checks.ts';
import type { DoctorFinding, DoctorNote, DoctorResult, DoctorTopic } from './finding.ts';
import { examineAgent, examineGit, examineKey, examineSandbox } from './machine.ts';
import { examineService } from './services.ts';
import { examineVersions } from './versions.ts';

export interface DoctorOptions extends JudgeHooks {
  onFinding?(finding: DoctorFinding): void;
  /** Asked where work lands through pull requests. */
  examineGitHub?(project: Project, policy: TrustedPolicy, signal?: AbortSignal): Promise<DoctorNote>;
}

type Look<T> = () => DoctorResult<T> | Promise<DoctorResult<T>>;

/** Tries all that a task needs, and pays no agent. It goes on after a failure, with what does not depend on it. */
export async function examine(
  folder: string,
  { onFinding, examineGitHub, ...options }: DoctorOptions = {},
): Promise<DoctorFinding[]> {
  const findings: DoctorFinding[] = [];
  const { signal } = options;
  const step = async <T>(subject: DoctorTopic, look: Look<T>) => {
    const { value, ...remark } = await resultOf(look, signal);
    findings.push({ subject, ...remark });
    onFinding?.({ subject, ...remark });
    return { holds: remark.status !== 'failed', value };
  };

  if (!(await step('git', examineGit)).holds) return findings;
  const project = await Project.open(folder);
  const readPolicy = () => trusted(project, workingPolicy(project.root));
  // What is wrong with an invalid or untrusted one is the policy step's to say.
  const policy = orElse(readPolicy);
  const { value: base } = await step('policy', () => examinePolicy(project.repository, readPolicy()));
  await step('key', () => examineKey(project));
  const { value: sandbox } = await step('sandbox', () => examineSandbox(project, policy, signal));
  if (policy?.check.length) await step('agent', () => examineAgent(policy, sandbox, signal));
  if (policy?.land.mode === 'pr' && examineGitHub) await step('github', () => examineGitHub(project, policy, signal));
  if (!base || !sandbox) return findings;
  for (const service of policy?.service ?? []) await step('service', () => examineService(service, sandbox, signal));
  if (findings.some(({ subject, status }) => subject === 'service' && status === 'failed')) return findings;

  const context = judgeContext(project, sandbox, options);
  // What stops this is the baseline's to say.
  for (const note of await examineVersions(base, context).catch(() => [])) await step('version', () => note);
  const baseline = await step('baseline', () => examineBaseline(project, base, context));
  if (baseline.value) await step('canary', () => examineCanary(base, context));
  return findings;
}

async function resultOf<T>(look: Look<T>, signal?: AbortSignal): Promise<DoctorResult<T>> {
  try {
    return await look();
  } catch (thrown) {
    signal?.throwIfAborted();
    const error = asAssayError(thrown);
    if (!error) throw thrown;
    return { status: 'failed', message: error.message, hint: error.hint, at: error.at };
  }
}
