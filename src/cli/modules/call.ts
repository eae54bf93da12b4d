import { buffer } from 'node:stream/consumers';
import { callModule } from '../../modules/call.ts';
import { WOULD_ROUND } from '../../modules/values.ts';
import { openWorkspace } from '../../modules/workspace.ts';
import { AssayError, messageOf } from '../../util/errors.ts';
import { decodeText } from '../../util/files.ts';
import { roundedInteger } from '../../util/json-text.ts';
import { interruptSignal } from '../interrupt.ts';
import { type Reporting, report } from '../ui/output.ts';

export async function call(target: string, json: string | undefined, options: Reporting): Promise<void> {
  const input = parseInput(json === '-' ? decodeText(await buffer(process.stdin), 'The input') : (json ?? '{}'));
  const { project, root } = await openWorkspace();
  const out = await callModule(project, target, input, { from: root, signal: interruptSignal() });
  report(options, { out }, () => safeJson(out));
}

function parseInput(text: string): unknown {
  if (roundedInteger(text)) throw new AssayError('usage', `An integer in the input ${WOULD_ROUND}.`);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new AssayError('usage', `The input is not JSON: ${messageOf(error)}.`, {
      hint: `Put it in single quotes, as in '{"name": "world"}'.`,
    });
  }
}

/** JSON leaves some characters raw that a terminal obeys. Escaped, they are still the same JSON. */
function safeJson(value: unknown): string {
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, 2).replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, escaped);
}
