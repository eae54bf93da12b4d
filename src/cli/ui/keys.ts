import { createInterface, emitKeypressEvents, type Key } from 'node:readline';
import { AssayError } from '../../util/errors.ts';
import { print } from './output.ts';
import { oneLine } from './style.ts';

/** A person's answers. Each is undefined at the end of the input, and rejects with `interrupted` on Ctrl-C. */
export interface Keys {
  key(question: string, allowed: string): Promise<string | undefined>;
  line(question: string): Promise<string | undefined>;
  close(): void;
}

export function openKeys(): Keys {
  if (!process.stdin.isTTY) return fromPipe();
  // Nobody can answer a question that went into a pipe.
  return process.stdout.isTTY
    ? fromTerminal()
    : { key: async () => undefined, line: async () => undefined, close() {} };
}

/** A key counts only while its question shows, so that a double tap answers nothing unseen. */
function fromTerminal(): Keys {
  const { stdin, stdout } = process;
  let isInterrupted = false;
  let take: ((key: Key) => void) | undefined;
  const listen = () => stdin.setRawMode(true).resume();
  const unlessInterrupted = <T>(answer?: T) => {
    if (isInterrupted) throw new AssayError('interrupted', 'Interrupted.');
    return answer;
  };
  emitKeypressEvents(stdin);
  listen().on('keypress', (_, key: Key) => {
    isInterrupted ||= key.sequence === '\x03';
    take?.(key);
  });
  return {
    async key(question, allowed) {
      unlessInterrupted();
      stdout.write(`${question} `);
      const key = await new Promise<string | undefined>((resolve) => {
        take = ({ sequence = '' }) => {
          if (isInterrupted || sequence === '\x04') resolve(undefined);
          else if ([...allowed].includes(sequence)) resolve(sequence);
        };
      });
      print(key ?? '');
      return unlessInterrupted(key);
    },
    async line(question) {
      const editor = createInterface({ input: stdin, output: stdout });
      const line = await new Promise<string | undefined>((resolve) => {
        editor.on('close', () => resolve(undefined)).question(`${question} `, resolve);
      });
      editor.close();
      listen();
      if (line === undefined) print('');
      return unlessInterrupted(line);
    },
    close: () => void stdin.setRawMode(false).pause(),
  };
}

function fromPipe(): Keys {
  const reader = createInterface({ input: process.stdin, crlfDelay: Infinity });
  const lines = reader[Symbol.asyncIterator]();
  let rest = '';
  /** Takes the start of what is left of a line, or of the next that holds anything. */
  const take = async (length: number) => {
    while (!rest) {
      const { done, value } = await lines.next();
      if (done) return undefined;
      rest = value.trim();
    }
    const taken = rest.slice(0, length);
    rest = rest.slice(length).trim();
    return taken;
  };
  return {
    async key(_, allowed) {
      const key = await take(1);
      if (key === undefined || allowed.includes(key)) return key;
      // Were it passed over, any text with the right letter in it would be an answer.
      throw new AssayError('usage', `"${oneLine(key)}" is none of the keys ${[...allowed].join(', ')}.`);
    },
    line: () => take(Infinity),
    close() {
      reader.close();
      process.stdin.destroy();
    },
  };
}
