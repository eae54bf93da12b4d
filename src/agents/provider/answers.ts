import { amountAt, parseJson, textAt } from '../../util/json.ts';
import type { Tokens } from '../meter.ts';

const BYTES_PER_TOKEN = 4;

// Where each API counts tokens. The fields of one group add up.
const INPUT = [
  ...['usage', 'message.usage'].map((at) =>
    ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'].map((field) => `${at}.${field}`),
  ),
  ['response.usage.input_tokens'],
  ['usage.prompt_tokens'],
  ['usageMetadata.promptTokenCount'],
];
const OUTPUT = [
  ['usage.output_tokens'],
  ['response.usage.output_tokens'],
  ['usage.completion_tokens'],
  ['usageMetadata.candidatesTokenCount', 'usageMetadata.thoughtsTokenCount'],
];
/** The part of the input that was read from the provider's cache. */
const CACHED = [
  ['usage.cache_read_input_tokens'],
  ['message.usage.cache_read_input_tokens'],
  ['usage.input_tokens_details.cached_tokens'],
  ['response.usage.input_tokens_details.cached_tokens'],
  ['usage.prompt_tokens_details.cached_tokens'],
  ['usageMetadata.cachedContentTokenCount'],
];
const MODEL = ['model', 'message.model', 'response.model', 'modelVersion'];

/** The tokens of one answer, streamed or whole, and the model that gave it. */
export function readAnswer(body: string): Tokens & { model?: string } {
  const events = /^\s*[[{]/.test(body)
    ? [parseJson(body)].flat()
    : body
        .split('\n')
        .filter((line) => line.startsWith('data:') && line.includes('"usage'))
        .map((line) => parseJson(line.slice('data:'.length)));
  // A stream repeats its counts as they grow.
  const highest = (groups: string[][]) =>
    events
      .flatMap((event) => groups.map((fields) => fields.reduce((sum, field) => sum + (amountAt(event, field) ?? 0), 0)))
      .reduce((a, b) => Math.max(a, b), 0);
  const model = events.flatMap((event) => MODEL.flatMap((field) => textAt(event, field) ?? []))[0];
  return { inputTokens: highest(INPUT), outputTokens: highest(OUTPUT), cachedTokens: highest(CACHED), model };
}

/** For an answer that gives no counts, as a stream of chat completions does unless it is asked to. */
export function estimateTokens(requestBytes: number, body: string): Tokens | undefined {
  if (/"usage(Metadata)?":\s*\{/.test(body)) return undefined;
  const events = body.match(/^data:/gm)?.length;
  return {
    inputTokens: Math.ceil(requestBytes / BYTES_PER_TOKEN),
    outputTokens: events ?? Math.ceil(body.length / BYTES_PER_TOKEN),
  };
}
