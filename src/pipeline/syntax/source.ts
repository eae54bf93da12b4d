import type { SourceLocation } from '../../util/errors.ts';
import { InvalidPipeline } from '../fault.ts';
import { LIMITS, megabytes } from '../limits.ts';
import type { Code } from './ast.ts';

const LONGEST_QUOTED_LINE = 2000;

/** A pipeline's text, the same whichever editor saved it, and the places in it. */
export class Source {
  readonly file: string;
  readonly text: string;
  #lineStarts: number[] | undefined;

  constructor(text: string, file: string) {
    refuseOversized(Buffer.byteLength(text), file);
    this.file = file;
    this.text = text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  }

  lineAt(offset: number): number {
    const starts = this.#starts();
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  locate(offset: number): SourceLocation {
    const line = this.lineAt(offset);
    return this.#place(line, offset - (this.#starts()[line - 1] ?? 0));
  }

  /** The place that a line of a guest's body came from. Both count from 0; the column defaults to its first word. */
  locateInCode(code: Code, row: number, column?: number): SourceLocation {
    const line = this.lineAt(code.at) + row;
    const written = code.text.split('\n', row + 1)[row] ?? '';
    const lineStart = this.#starts()[line - 1] ?? 0;
    const margin = row === 0 ? code.at - lineStart : Math.max(0, this.#lineText(line).indexOf(written));
    return this.#place(line, margin + (column ?? Math.max(0, written.search(/\S/))));
  }

  /** Ends parsing. */
  fail(offset: number, message: string, hint?: string, code = 'syntax'): never {
    throw new InvalidPipeline([{ severity: 'error', code, message, hint, at: this.locate(offset) }]);
  }

  #place(line: number, index: number): SourceLocation {
    const text = index < LONGEST_QUOTED_LINE ? this.#lineText(line).slice(0, LONGEST_QUOTED_LINE) : undefined;
    return { file: this.file, line, column: index + 1, text };
  }

  #lineText(line: number): string {
    const starts = this.#starts();
    return this.text.slice(starts[line - 1] ?? this.text.length, (starts[line] ?? this.text.length + 1) - 1);
  }

  #starts(): number[] {
    if (this.#lineStarts) return this.#lineStarts;
    this.#lineStarts = [0];
    for (let at = this.text.indexOf('\n'); at >= 0; at = this.text.indexOf('\n', at + 1)) this.#lineStarts.push(at + 1);
    return this.#lineStarts;
  }
}

export function refuseOversized(bytes: number, file: string): void {
  if (bytes <= LIMITS.sourceBytes) return;
  const message = `${file} is larger than ${megabytes(LIMITS.sourceBytes)}.`;
  const hint = 'Keep the data in a file of its own, and read it from a read_only node.';
  throw new InvalidPipeline([{ severity: 'error', code: 'too-large', message, hint, at: { file } }]);
}
