import type { SourceLocation } from '../../util/errors.ts';
import { didYouMean } from '../../util/suggest.ts';
import type { Fault } from '../fault.ts';
import type { Source } from '../syntax/source.ts';

/** Each suggestion searches every name, so a file with thousands of faults gets them only for the first. */
const MOST_SUGGESTIONS = 50;

/** Gathers a plan's faults, so that all of them are reported at once. */
export class Faults {
  readonly #all: Fault[] = [];
  #suggestions = 0;

  constructor(readonly source: Source) {}

  error(code: string, at: number | SourceLocation, message: string, hint?: string): void {
    this.#all.push({ severity: 'error', code, message, hint, at: this.#place(at) });
  }

  warn(code: string, at: number | SourceLocation, message: string, hint?: string): void {
    this.#all.push({ severity: 'warning', code, message, hint, at: this.#place(at) });
  }

  suggest(word: string, known: () => string[]): string | undefined {
    return this.#suggestions++ < MOST_SUGGESTIONS ? didYouMean(word, known()) : undefined;
  }

  inSourceOrder(): Fault[] {
    return this.#all.toSorted(
      ({ at: a }, { at: b }) => (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0),
    );
  }

  #place(at: number | SourceLocation): SourceLocation {
    return typeof at === 'number' ? this.source.locate(at) : at;
  }
}
