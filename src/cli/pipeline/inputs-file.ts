import { createReadStream } from 'node:fs';
import * as z from 'zod/mini';
import { LIMITS, megabytes } from '../../pipeline/limits.ts';
import { AssayError, errorCode } from '../../util/errors.ts';
import { decodeText } from '../../util/files.ts';
import { parseJson } from '../../util/json.ts';

const nameOf = (path: string) => (path === '-' ? 'Standard input' : path);

export async function readFileOrStdin(path: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > LIMITS.valueBytes)
        throw new AssayError('too-large', `${nameOf(path)} is larger than ${megabytes(LIMITS.valueBytes)}.`);
      chunks.push(chunk);
    }
  } catch (error) {
    if (!/^(ENOENT|EISDIR)$/.test(errorCode(error) ?? '')) throw error;
    throw new AssayError('no-such-file', `There is no file ${path}.`);
  }
  return decodeText(Buffer.concat(chunks), nameOf(path));
}

/** The JSON text of --input. */
export async function readInputs(path: string): Promise<string> {
  const [text, file] = [await readFileOrStdin(path), nameOf(path)];
  if (parseJson(text) !== undefined) return text;
  if (/^\s*\/[/*]/m.test(text)) throw new AssayError('bad-input', `${file} holds a comment, and JSON has none.`);
  // This reader fails with the line and the cause.
  if (/^\s*[[{]/.test(text))
    (await import('../../modules/formats/json.ts')).parseJson({ file, bytes: Buffer.from(text) }, z.unknown());
  const what = !text.trim() ? 'is empty' : /^.*[,;\t]/.test(text.trim()) ? 'looks like a table' : 'is not JSON';
  throw new AssayError('bad-input', `${file} ${what}, and --input takes a JSON object.`, {
    hint: 'Write {"KEY": "value"}. To read a CSV file, give its name with --set and open it in a node.',
  });
}
