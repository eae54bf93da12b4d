import type { TrustedPolicy } from '../kernel/trust/trusted.ts';
import { AssayError } from '../util/errors.ts';
import type { Usage } from './agent.ts';

const DEFAULT_MODEL = 'claude-sonnet-5-5';
const ANTHROPIC_URL = 'https://api.anthropic.com';
const HOW_TO_GET_ONE =
  'Set ANTHROPIC_API_KEY, or name any OpenAI-compatible model in assay.toml: ' +
  '[model] with name = "qwen3" and base_url = "http://localhost:11434/v1" is one that Ollama serves.';

export interface Question {
  system: string;
  prompt: string;
  signal?: AbortSignal;
  /** Told what the answer took. */
  onUsage?(usage: Usage): void;
}

/** A model's API, asked for text alone. It has no tools, so it needs no sandbox. */
export interface Model {
  name: string;
  /** Rejects with an AssayError where the provider fails. */
  ask(question: Question): Promise<string>;
}

export interface Endpoint {
  provider: 'anthropic' | 'openai';
  name: string;
  url: string;
  key: string | undefined;
}

/** The model under [model], else Anthropic's if its key is set. */
export function findModel({ model = {} }: TrustedPolicy): Model | undefined {
  const { name, base_url, provider, key_env } = model;
  if (!(name || base_url || provider || key_env || process.env.ANTHROPIC_API_KEY)) return undefined;
  const endpoint = endpointOf(model);
  return { name: endpoint.name, ask: async (question) => (await import('./model-sdk.ts')).ask(endpoint, question) };
}

export function requireModel(policy: TrustedPolicy): Model {
  const model = findModel(policy);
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
