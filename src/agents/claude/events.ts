import { WORKDIR } from '../../sandbox/grant.ts';
import { sum } from '../../util/collections.ts';
import { amountAt, isSetAt, listAt, parseJson, textAt, valuesAt } from '../../util/json.ts';
import { callAt, type Report } from '../adapter.ts';

const SUBJECTS = ['command', 'file_path', 'notebook_path', 'pattern', 'url', 'query', 'description'];
const LOGGED_TOKENS = ['input_tokens', 'output_tokens', 'cache_read_tokens', 'cache_creation_tokens'];
const RESULT_TOKENS = ['inputTokens', 'outputTokens', 'cacheReadInputTokens', 'cacheCreationInputTokens'];

/** One line of `--output-format stream-json`. */
export function readClaudeLine(line: string): Report[] {
  const event = parseJson(line);
  switch (textAt(event, 'type')) {
    case undefined:
      return [{ kind: 'output', text: line }];
    case 'system':
      return textAt(event, 'subtype') === 'init' ? [{ kind: 'model', model: textAt(event, 'model') ?? '' }] : [];
    case 'assistant':
      return listAt(event, 'message.content').flatMap(readSaid);
    case 'user':
      return listAt(event, 'message.content').flatMap(readToolResult);
    case 'result':
      return [readCost(event), ...readResult(event)];
    default:
      return [];
  }
}

function readSaid(block: unknown): Report[] {
  const text = textAt(block, 'text');
  if (text)
    return [
      { kind: 'said', text },
      { kind: 'claim', text },
    ];
  const tool = textAt(block, 'name');
  const subject = SUBJECTS.flatMap((field) => textAt(block, `input.${field}`) ?? [])[0] ?? '';
  // A search is of a phrase, in a place.
  const words = [tool, tool === 'Grep' ? JSON.stringify(subject) : subject, textAt(block, 'input.path') ?? ''];
  const action = words.map((word) => word?.replace(`${WORKDIR}/`, '')).join(' ');
  return tool ? [{ kind: 'action', text: action.trim(), call: callAt(block, 'id') }] : [];
}

function readToolResult(block: unknown): Report[] {
  const parts = listAt(block, 'content').flatMap((part) => textAt(part, 'text') ?? []);
  const text = textAt(block, 'content') ?? parts.join('\n');
  return [
    { kind: 'output', text, call: callAt(block, 'tool_use_id'), failed: isSetAt(block, 'is_error') || undefined },
  ];
}

function readResult(event: unknown): Report[] {
  const subtype = textAt(event, 'subtype');
  const text = textAt(event, 'result');
  if (subtype === 'error_max_budget_usd') return [{ kind: 'result', ending: { kind: 'over-budget' } }];
  // A failed call ends with the subtype "success" too.
  if (isSetAt(event, 'is_error'))
    return [{ kind: 'failed', message: text ?? textAt(event, 'errors.0') ?? `${subtype}` }];
  return [
    { kind: 'claim', text: text ?? '' },
    { kind: 'result', ending: { kind: 'finished' } },
  ];
}

/** The whole run's price, for the tokens of each model that had one. */
function readCost(event: unknown): Report {
  const tokens = valuesAt(event, 'modelUsage')
    .filter((model) => amountAt(model, 'costUSD'))
    .flatMap((model) => RESULT_TOKENS.map((field) => amountAt(model, field) ?? 0));
  return { kind: 'cost', usd: amountAt(event, 'total_cost_usd') ?? 0, tokens: sum(tokens) };
}

/** The calls that have a price in a batch of OpenTelemetry logs. The event stream gives a price only at its very end. */
export function pricesInLogs(body: string): { usd: number; tokens: number }[] {
  return listAt(parseJson(body), 'resourceLogs')
    .flatMap((resource) => listAt(resource, 'scopeLogs'))
    .flatMap((scope) => listAt(scope, 'logRecords'))
    .filter((record) => textAt(record, 'body.stringValue') === 'claude_code.api_request')
    .map((record) => ({ usd: sumOf(record, ['cost_usd']), tokens: sumOf(record, LOGGED_TOKENS) }))
    .filter(({ usd }) => usd > 0);
}

function sumOf(record: unknown, keys: string[]): number {
  const attributes = listAt(record, 'attributes').filter((one) => keys.includes(textAt(one, 'key') ?? ''));
  return sum(attributes.map((one) => amountAt(one, 'value.doubleValue') ?? amountAt(one, 'value.intValue') ?? 0));
}
