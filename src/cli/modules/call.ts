import { buffer } from 'node:stream/consumers';
import { LiveModules } from '../../modules/call.ts';
import { WOULD_ROUND } from '../../modules/values.ts';
import { openWorkspace } from '../../modules/workspace.ts';
import { AssayError, messageOf } from '../../util/errors.ts';
import { decodeText } from '../../util/files.ts';
import { roundedInteger } from '../../util/json-text.ts';
import { interruptSignal } from '../interrupt.ts';
import { type Reporting, report } from '../ui/output.ts';
import { safeJson } from './words.ts';

export async function call(target: string, json: string | undefined, options: Reporting): Promise<void> {
  const input = parseInput(json === '-' ? decodeText(await buffer(process.stdin), 'The input') : (json ?? '{}'));
  const modules = await LiveModules.open(await openWorkspace());
  const out = await modules.call(target, input, interruptSignal()).finally(() => modules.close());
  report(options, { out }, () => safeJson(out, 2));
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
