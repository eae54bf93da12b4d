import { basename } from 'node:path';
import { programsIn } from '../sandbox/sandbox.ts';
import type { Adapter } from './adapter.ts';

const CLAIM_LENGTH = 4000;

/** Any program. What it prints is its transcript, and the end of that is its claim. */
export function commandAdapter(command: string[]): Adapter {
  return {
    command,
    programs: programsIn(command.join(' ')),
    env: {},
    credentials: () => [],
    newReader() {
      let tail = '';
      return (text) => {
        tail = `${tail}\n${text}`.slice(-CLAIM_LENGTH);
        return [
          { kind: 'output', text },
          { kind: 'claim', text: tail },
        ];
      };
    },
  };
}

/** The script of `sh -c SCRIPT`. */
export function shellScriptOf([program = '', flag, script]: string[]): string | undefined {
  return /^(ba|da|z)?sh$/.test(basename(program)) && flag === '-c' ? script : undefined;
}
