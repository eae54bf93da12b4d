import type { Assignment } from '../../agents/assignment.ts';
import { requireModel } from '../../agents/model.ts';
import { openAgent } from '../../agents/open.ts';
import { propose } from '../../agents/propose.ts';
import type { Project } from '../../kernel/project.ts';
import { describeForAgent, type Reason } from '../../kernel/reason.ts';
import { trusted } from '../../kernel/trust/trusted.ts';
import { AssayError } from '../../util/errors.ts';
import { codeIn } from '../../util/markdown.ts';
import { withAdvice } from '../guests/guest.ts';
import { labelOf } from '../levels.ts';
import { LIMITS } from '../limits.ts';
import type { CodeOutcome, ReadyNode, RepairHandler, RepairRequest, RunState } from '../run/state.ts';
import { actionOf, type Code, type Contract, type NodeLanguage } from '../syntax/ast.ts';
import { kindOfJson, preview, type RunValue } from '../value.ts';

const SAMPLE_WIDTH = 2000;

const HOW_IT_RUNS: Partial<Record<NodeLanguage, string>> = {
  PYTHON: 'It is the body of a Python function, with json and sys imported. `return` gives the result.',
  JS: 'It is the body of an async JavaScript function, with require. `return` gives the result.',
  SHELL: 'It is a bash script. Its result is {stdout, stderr, exit_code}.',
};

type Refused = { proposal: string; findings: Reason[] };

export function requestFor(run: RunState, ready: ReadyNode, first: CodeOutcome, refused: Refused[]): RepairRequest {
  const clean = (text: string) => run.secrets.redact(text);
  const { id, intent, code } = ready.step;
  const request = {
    node: id.name,
    intent,
    language: code.language,
    code: clean(code.text),
    failure: clean(describeOutcome(first, code)),
    inputs: Object.fromEntries([...ready.step.given.keys()].map((name) => [name, sampleOf(ready, name)])),
    rejected: refused.map(({ proposal, findings }) => ({
      code: clean(proposal),
      reason: clean(describeForAgent(findings)),
    })),
  };
  return { ...request, prompt: clean(promptFor(ready, request)), signal: run.signal };
}

export function describeOutcome({ error, value, validations = [] }: CodeOutcome, code: Code): string {
  const row = error?.frames?.at(-1)?.row;
  const line = row === undefined ? undefined : code.text.split('\n')[row]?.trim();
  const broken = validations.filter(({ passed, action }) => !passed && action !== 'WARN');
  const failures = broken.map(({ assertion, reason }) => `ASSERT ${assertion} failed. ${reason}`);
  return [
    ...(failures.length > 0 ? failures : [error && withAdvice(error)]),
    ...(line ? [`It was at: ${preview(line, 200)}`] : []),
    ...(value && !value.secret ? [`It returned ${preview(value.json, SAMPLE_WIDTH)}`] : []),
  ].join('\n');
}

function sampleOf({ given, list }: ReadyNode, name: string): string {
  const sample = ({ json, secret }: RunValue) =>
    secret ? `(a secret ${kindOfJson(json)})` : preview(json, SAMPLE_WIDTH);
  const value = given.get(name);
  return value ? sample(value) : `each element of ${list ? sample(list) : 'a list'}, in turn`;
}

function promptFor({ step }: ReadyNode, request: Omit<RepairRequest, 'prompt' | 'signal'>): string {
  const fenced = (code: string) => `\`\`\`\`\n${code}\n\`\`\`\``;
  const list = (title: string, items: string[]) =>
    items.length > 0 ? [`${title}\n${items.map((item) => `- ${item}`).join('\n')}`] : [];
  const inputs = Object.entries(request.inputs).map(([name, sample]) => `${name} = ${sample}`);
  const [outputs, assertions] = describeContract(step);
  return [
    `Node ${request.node} of a pipeline failed. Write new code for it.${request.intent ? ` Its intent: ${request.intent}` : ''}`,
    [
      HOW_IT_RUNS[request.language] ?? 'It is plain text, and its result is that text.',
      step.map &&
        'It runs once for each element of a list, and the outputs and assertions concern the list of its results.',
      `Its safety level is ${labelOf(step.level)}, and code that needs more is refused.`,
      'Compute the result from the inputs; do not write in a value that merely passes.',
    ]
      .filter(Boolean)
      .join(' '),
    ...list('It may read these variables, and no other address:', inputs),
    ...list('Its result becomes:', outputs),
    ...list('These must hold:', assertions),
    ...list("For each element's result, these must hold:", step.each ? describeContract(step.each).flat() : []),
    `The code:\n${fenced(request.code)}\n${request.failure}`,
    ...request.rejected.map(
      ({ code, reason }, index) => `Attempt ${index + 1} was rejected:\n${fenced(code)}\n${reason}`,
    ),
  ].join('\n\n');
}

function describeContract({ outputs, assertions }: Contract): [string[], string[]] {
  return [
    outputs.map(({ address, type }) => `${address.name}, of type ${type}`),
    assertions.map((assertion) => `ASSERT ${assertion.text} OR ${actionOf(assertion)}`),
  ];
}

const SYSTEM =
  'You repair one step of a data pipeline. Answer with the whole new code in one fenced block, and nothing else.';
const FILES: Record<string, string> = { PYTHON: 'node.py', JS: 'node.js', SHELL: 'node.sh' };

export interface Repairer {
  name: string;
  propose: RepairHandler;
}

/** The handler that the caller gave, else the agent that was named, else the model. Throws if there is none. */
export async function repairerFor(project: Project, run: RunState): Promise<Repairer> {
  const { options, policy } = run;
  if (options.repair) return { name: 'handler', propose: options.repair };
  const agent = options.agent ?? policy.model?.agent;
  if (agent) return agentRepairer(project, run, agent);
  const model = requireModel(project, trusted(project, policy));
  return {
    name: model.name,
    propose: async ({ prompt, signal }) => codeIn(await model.ask({ system: SYSTEM, prompt, signal })),
  };
}

/** The agent works in a folder that holds the node's code and nothing else. */
function agentRepairer(project: Project, { sandbox, ...run }: RunState, agent: string): Repairer {
  const { store } = project;
  const policy = trusted(project, run.policy);
  const rewrite = async ({ language, code, prompt, signal }: RepairRequest) => {
    const file = FILES[language] ?? 'node.txt';
    const assignment: Assignment = {
      agent,
      role: 'worker',
      brief: `${prompt}\n\nThe code is in ${file}. Put the new code there in its place.`,
      start: { files: { [file]: { digest: store.put(`${code}\n`) } } },
      keep: { globs: [file], maxBytes: LIMITS.codeBytes },
      limits: policy.limits,
      charge: { type: 'pipeline.spent', by: agent },
    };
    const { ending, kept } = await propose(assignment, { project, policy, store, sandbox: await sandbox(), signal });
    if ('message' in ending) throw new AssayError('agent-unavailable', ending.message);
    const left = kept?.files[file];
    return left && String(store.get(left.digest));
  };
  return { name: openAgent(policy, agent).name, propose: rewrite };
}
