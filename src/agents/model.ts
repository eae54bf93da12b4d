import type { Project } from '../kernel/project.ts';
import type { TrustedPolicy } from '../kernel/trust/trusted.ts';
import { AssayError } from '../util/errors.ts';
import type { Endpoint } from './model-sdk.ts';
import { oversee } from './oversight/oversee.ts';
import { pauseAgent } from './oversight/pauses.ts';
import { logSpend } from './oversight/spend.ts';

const DEFAULT_MODEL = 'claude-sonnet-5-5';
const ANTHROPIC_URL = 'https://api.anthropic.com';
const HOW_TO_GET_ONE =
  'Set ANTHROPIC_API_KEY, or name any OpenAI-compatible model in assay.toml: ' +
  '[model] with name = "qwen3" and base_url = "http://localhost:11434/v1" is one that Ollama serves.';

export interface Question {
  system: string;
  prompt: string;
  /** Rejects an answer that the provider cut short. */
  whole?: boolean;
  signal?: AbortSignal;
}

/** A model's API, asked for text alone. It has no tools, so it needs no sandbox. */
export interface Model {
  name: string;
  /** Rejects with an AssayError where the provider fails, during a halt or its pause, and once the day's budget is spent. */
  ask(question: Question): Promise<string>;
}

/** The model under [model], else Anthropic's if its key is set. */
export function findModel(project: Project, { model = {}, limits }: TrustedPolicy): Model | undefined {
  const { name, base_url, provider, key_env } = model;
  if (!(name || base_url || provider || key_env || process.env.ANTHROPIC_API_KEY)) return undefined;
  const endpoint = endpointOf(model);
  const { name: by } = endpoint;
  const ask = ({ system, prompt, whole, signal }: Question) =>
    oversee({ project, limits, agent: by, signal }, async (signal) => {
      const sdk = await import('./model-sdk.ts');
      const { text, isCut, usage } = await sdk.ask(endpoint, system, prompt, signal).catch((error) => {
        const refusal = error instanceof sdk.ModelFailure && error.refusal;
        if (refusal && refusal.cause !== 'login')
          pauseAgent(project, by, { kind: 'unavailable', ...refusal, message: error.message });
        throw error;
      });
      logSpend(project, { type: 'pipeline.spent', by }, usage);
      if (whole && isCut)
        throw new AssayError(
          'model-failed',
          `The answer of ${by} was cut short, by its limit on length or by a filter.`,
        );
      return text;
    });
  return { name: by, ask };
}

export function requireModel(project: Project, policy: TrustedPolicy): Model {
  const model = findModel(project, policy);
  if (!model) throw new AssayError('no-model', 'No model is configured.', { hint: HOW_TO_GET_ONE });
  return model;
}

/** An OpenAI-compatible address gets a key only if `key_env` names one, so that no key goes there unasked. */
function endpointOf({ name, base_url, provider, key_env }: NonNullable<TrustedPolicy['model']>): Endpoint {
  const kind = provider ?? (base_url ? 'openai' : 'anthropic');
  const variable = key_env ?? (kind === 'anthropic' ? 'ANTHROPIC_API_KEY' : undefined);
  const key = variable && process.env[variable];
  if (variable && !key) {
    throw new AssayError('no-model', `The model's key is missing: ${variable} is not set.`, {
      hint: key_env ? undefined : HOW_TO_GET_ONE,
    });
  }
  if (kind === 'anthropic') {
    const url = (base_url ?? (process.env.ANTHROPIC_BASE_URL || ANTHROPIC_URL)).replace(/(\/v1)?\/*$/, '/v1');
    return { provider: kind, name: name ?? DEFAULT_MODEL, url, key };
  }
  if (name && base_url) return { provider: kind, name, url: base_url, key };
  throw new AssayError('no-model', 'An OpenAI-compatible model needs both name and base_url under [model].', {
    hint: HOW_TO_GET_ONE,
  });
}
