import { WORKDIR } from '../../sandbox/grant.ts';
import { listAt, textAt } from '../../util/json.ts';
import { callAt, type Report } from '../adapter.ts';

/** The words that the other agents' transcripts use for each kind of tool. */
const VERBS = new Map([
  ['execute', 'Run'],
  ['read', 'Read'],
  ['search', 'Grep'],
  ['edit', 'Edit'],
  ['delete', 'Edit'],
  ['move', 'Edit'],
]);

/** Turns a session's updates into a transcript. A message comes in pieces, and a tool call in several stages. */
export class Updates {
  #message = '';
  readonly #calls = new Map<string | undefined, { fields: object; isShown: boolean }>();

  read(update: unknown): Report[] {
    const kind = textAt(update, 'sessionUpdate');
    if (kind === 'agent_message_chunk') this.#message += textAt(update, 'content.text') ?? '';
    return kind === 'tool_call' || kind === 'tool_call_update' ? this.readCall(update) : [];
  }

  readCall(update: unknown): Report[] {
    const call = callAt(update, 'toolCallId');
    const before = this.#calls.get(call);
    const given = Object.entries(update ?? {}).filter(([, value]) => value !== null);
    const fields = { ...before?.fields, ...Object.fromEntries(given) };
    const status = textAt(fields, 'status') ?? 'pending';
    // Until a call starts, its input may not be known.
    const isShown = before?.isShown || status !== 'pending';
    const reports = this.flush();
    if (isShown && !before?.isShown) reports.push({ kind: 'action', text: actionOf(fields), call });
    this.#calls.set(call, { fields, isShown });
    if (status !== 'completed' && status !== 'failed') return reports;
    this.#calls.delete(call);
    const text = listAt(fields, 'content').flatMap((part) => textAt(part, 'content.text') ?? []);
    return [...reports, { kind: 'output', text: text.join('\n'), call, failed: status === 'failed' || undefined }];
  }

  /** The message so far, which has come to its end. */
  flush(): Report[] {
    const text = this.#message;
    this.#message = '';
    return text.trim()
      ? [
          { kind: 'said', text },
          { kind: 'claim', text },
        ]
      : [];
  }
}

function actionOf(call: object): string {
  const verb = VERBS.get(textAt(call, 'kind') ?? '');
  const title = textAt(call, 'title') ?? '';
  const command =
    textAt(call, 'rawInput.command') ??
    listAt(call, 'rawInput.command')
      .filter((word) => typeof word === 'string')
      .join(' ');
  const file = verb === 'Grep' ? undefined : textAt(call, 'locations.0.path')?.replace(`${WORKDIR}/`, '');
  return verb ? `${verb} ${(verb === 'Run' ? command : file) || title}` : title;
}
