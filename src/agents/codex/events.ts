import { WORKDIR } from '../../sandbox/grant.ts';
import { listAt, parseJson, textAt } from '../../util/json.ts';
import { callAt, type Report } from '../adapter.ts';

/** One line of `codex exec --json`. */
export function readCodexLine(line: string): Report[] {
  const event = parseJson(line);
  switch (textAt(event, 'type')) {
    case undefined:
      return [{ kind: 'output', text: line }];
    case 'item.started':
      return readStarted(event);
    case 'item.completed':
      return readCompleted(event);
    case 'turn.completed':
      return [{ kind: 'result', ending: { kind: 'finished' } }];
    case 'turn.failed':
      return [{ kind: 'failed', message: textAt(event, 'error.message') ?? 'no reason given' }];
    case 'error':
      // Not the end: it also announces each retry this way.
      return [{ kind: 'output', text: textAt(event, 'message') ?? '' }];
    default:
      return [];
  }
}

function readStarted(event: unknown): Report[] {
  const command = textAt(event, 'item.command')?.replace(/^\S*sh -l?c (?:'([^']*)'$|"(.*)"$)?/s, '$1$2');
  return command ? [{ kind: 'action', text: `Run ${command}`, call: callAt(event, 'item.id') }] : [];
}

function readCompleted(event: unknown): Report[] {
  const field = (name: string) => textAt(event, `item.${name}`) ?? '';
  switch (field('type')) {
    case 'agent_message':
      return [
        { kind: 'said', text: field('text') },
        { kind: 'claim', text: field('text') },
      ];
    case 'command_execution': {
      const failed = field('status') === 'failed' || undefined;
      return [{ kind: 'output', text: field('aggregated_output'), call: callAt(event, 'item.id'), failed }];
    }
    case 'file_change':
      return listAt(event, 'item.changes').map((change) => ({
        kind: 'action',
        text: `Edit ${textAt(change, 'path')?.replace(`${WORKDIR}/`, '')}`,
      }));
    case 'web_search':
      return [{ kind: 'action', text: `Search ${field('query')}` }];
    case 'error':
      return [{ kind: 'output', text: field('message') }];
    default:
      return [];
  }
}
