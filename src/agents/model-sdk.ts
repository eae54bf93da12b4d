// The only file that loads the AI SDK, which takes longer than most pipelines run.

import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { APICallError, generateText, type LanguageModel, RetryError } from 'ai';
import { AssayError, messageOf } from '../util/errors.ts';
import { Redactor } from '../util/redact.ts';
import { timeLimit } from '../util/timers.ts';

const MAX_OUTPUT_TOKENS = 16_000;
const TIMEOUT_SECONDS = 600;

export type Endpoint = { provider: 'anthropic' | 'openai'; name: string; url: string; key: string | undefined };

export async function ask(endpoint: Endpoint, system: string, prompt: string, signal: AbortSignal) {
  try {
    // Anthropic's API wants a limit. Other servers know their own, and some refuse a higher one.
    const maxOutputTokens = endpoint.provider === 'anthropic' ? MAX_OUTPUT_TOKENS : undefined;
    const model = modelAt(endpoint);
    const abortSignal = AbortSignal.any([timeLimit(TIMEOUT_SECONDS), signal]);
    const { text, usage } = await generateText({ model, system, prompt, maxOutputTokens, abortSignal });
    return { text, usage: { inputTokens: usage.inputTokens ?? 0, outputTokens: usage.outputTokens ?? 0 } };
  } catch (thrown) {
    signal.throwIfAborted();
    const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
    const status = APICallError.isInstance(error) ? error.statusCode : undefined;
    const words = `The model ${endpoint.name} at ${endpoint.url} ${status ? `answered ${status}` : 'did not answer'}: ${messageOf(error)}`;
    const hint =
      status === 401 || status === 403 ? 'Check its key; `key_env` under [model] names the variable.' : undefined;
    throw new AssayError('model-failed', new Redactor([endpoint.key ?? '']).redact(words), { hint });
  }
}

function modelAt({ provider, name, url, key }: Endpoint): LanguageModel {
  if (provider === 'anthropic') return createAnthropic({ baseURL: url, apiKey: key })(name);
  return createOpenAICompatible({ name: 'assay', baseURL: url, apiKey: key })(name);
}
