import { attempt, type Judgement } from '../agents/attempts.ts';
import type { Model } from '../agents/model.ts';
import { describeForAgent, type Reason, refusal } from '../kernel/reason.ts';
import { codeIn } from '../util/markdown.ts';
import { checkPipeline } from './check.ts';
import { describeFault, type Fault, isError } from './fault.ts';
import { languagePrompt } from './grammar.ts';
import { DEFAULT_THRESHOLD, labelOf } from './levels.ts';
import type { PlanOptions } from './plan/plan.ts';

const ATTEMPTS = 4;

export interface GenerateOptions extends PlanOptions {
  /** The form to ask for. The default is the long one. */
  form?: 'long' | 'short';
  signal?: AbortSignal;
  /** Called after each draft, with what was wrong with it. */
  onDraft?(number: number, faults: Fault[]): void;
}

export interface Generated {
  /** The last draft. */
  source: string;
  /** Empty if it passed. */
  faults: Fault[];
  drafts: number;
}

/** Has a model write a pipeline, checks it, and shows the model its faults until one passes. Nothing is run. */
export async function generatePipeline(
  model: Model,
  description: string,
  options: GenerateOptions = {},
): Promise<Generated> {
  const { form = 'long', threshold = DEFAULT_THRESHOLD, signal } = options;
  const system = languagePrompt();
  const task = `Write a pipeline in the ${form} form. It will run with the threshold ${labelOf(threshold)}.\n\n${description}`;
  let drafts = 0;
  const made = await attempt<string, Judgement & { faults: Fault[] }>(
    async (refused) => {
      const history = refused.map(
        ({ proposal, findings }) =>
          `This draft was refused:\n\`\`\`\`\n${proposal}\`\`\`\`\n${describeForAgent(findings)}`,
      );
      return `${codeIn(await model.ask({ system, prompt: [task, ...history].join('\n\n'), signal })).trim()}\n`;
    },
    async (source) => {
      const faults = await faultsIn(source, options);
      options.onDraft?.(++drafts, faults);
      return { outcome: faults.length > 0 ? 'refused' : 'admitted', reasons: faults.map(asReason), faults };
    },
    { attempts: ATTEMPTS, signal },
  );
  signal?.throwIfAborted();
  const last = made.at(-1);
  return { source: last?.proposal ?? '', faults: last?.judgement.faults ?? [], drafts: made.length };
}

/** A draft is held to more than a person's file is: its tags must cover its code, and its code must parse. */
async function faultsIn(source: string, options: PlanOptions): Promise<Fault[]> {
  const file = 'draft';
  const { valid, faults, action_nodes } = await checkPipeline(source, { ...options, file });
  if (valid && action_nodes === 0)
    return [{ severity: 'error', code: 'empty', message: 'It has no nodes.', at: { file } }];
  return faults.filter((fault) => isError(fault) || ['guest-syntax', 'effects-exceed-tag'].includes(fault.code));
}

function asReason(fault: Fault): Reason {
  return refusal(fault.code, describeFault(fault), { detail: fault.at.text });
}
