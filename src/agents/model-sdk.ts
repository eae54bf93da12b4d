// The only file that loads the AI SDK, which takes longer than most pipelines run.

import { setTimeout as sleep } from 'node:timers/promises';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { APICallError, generateText, type LanguageModel } from 'ai';
import { AssayError, messageOf } from '../util/errors.ts';
import { Redactor } from '../util/redact.ts';
import { timeLimit } from '../util/timers.ts';
import { mayPass, type ProviderRefusal, refusalIn } from './provider/replies.ts';
import { Retries } from './provider/retries.ts';

const MAX_OUTPUT_TOKENS = 16_000;
const TIMEOUT_SECONDS = 600;
/** How long a failing provider is waited for. Less than in a lane, since no work is lost by giving up. */
const WAIT_SECONDS = { usual: 60, unreached: 4 };

export type Endpoint = { provider: 'anthropic' | 'openai'; name: string; url: string; key: string | undefined };

/** The provider gave no answer. `refusal` is absent where the fault lies in the request, or in the address. */
export class ModelFailure extends AssayError {
  constructor(
    message: string,
    readonly refusal: ProviderRefusal | undefined,
  ) {
    const hint = refusal?.cause === 'login' ? 'Check its key; `key_env` under [model] names the variable.' : undefined;
    super('model-failed', message, { hint });
  }
}

/** Making one builds all its schemas, and a map asks thousands of times. */
const models = new WeakMap<Endpoint, LanguageModel>();

export async function ask(endpoint: Endpoint, system: string, prompt: string, signal: AbortSignal) {
  // Anthropic's API wants a limit. Other servers know their own, and some refuse a higher one.
  const maxOutputTokens = endpoint.provider === 'anthropic' ? MAX_OUTPUT_TOKENS : undefined;
  const model = models.get(endpoint) ?? modelAt(endpoint);
  models.set(endpoint, model);
  const question = { model, system, prompt, maxOutputTokens, maxRetries: 0 };
  for (const retries = new Retries(); ; ) {
    try {
      const abortSignal = AbortSignal.any([timeLimit(TIMEOUT_SECONDS), signal]);
      const { text, usage, finishReason } = await generateText({ ...question, abortSignal });
      const isCut = finishReason === 'length' || finishReason === 'content-filter';
      return { text, isCut, usage: { inputTokens: usage.inputTokens ?? 0, outputTokens: usage.outputTokens ?? 0 } };
    } catch (error) {
      signal.throwIfAborted();
      const failure = failureOf(endpoint, error);
      const { refusal } = failure;
      const isUnreached = APICallError.isInstance(error) && !error.statusCode;
      const most = mayPass(refusal) ? WAIT_SECONDS.usual : isUnreached ? WAIT_SECONDS.unreached : 0;
      const seconds = retries.nextWait(refusal?.until, most);
      if (seconds === undefined) throw failure;
      await sleep(seconds * 1000, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}

function failureOf({ name, url, key = '' }: Endpoint, error: unknown): ModelFailure {
  const reply = APICallError.isInstance(error) ? error : undefined;
  const { statusCode: status, responseHeaders: headers = {}, responseBody: body } = reply ?? {};
  const words = `The model ${name} at ${url} ${status ? `answered ${status}` : 'did not answer'}: ${messageOf(error)}`;
  return new ModelFailure(new Redactor([key]).redact(words), status ? refusalIn({ status, headers, body }) : undefined);
}

function modelAt({ provider, name, url, key }: Endpoint): LanguageModel {
  if (provider === 'anthropic') return createAnthropic({ baseURL: url, apiKey: key })(name);
  return createOpenAICompatible({ name: 'assay', baseURL: url, apiKey: key })(name);
}
