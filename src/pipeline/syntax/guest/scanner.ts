import { LIMITS } from '../../limits.ts';

export type Span = [from: number, to: number];

/** An address in a guest's code, and not in a string or comment. */
export interface Mention {
  /** With its `$`. */
  name: string;
  /** What to replace to rename it. In a shell's `${name}` that is the name alone. */
  range: Span;
}

export class TooDeep extends Error {}

const SLASH_COMMENT = /[ \t]*\/\/[^\n]*/y;

/**
 * Tells a guest's code from its strings and comments, which is all that finding the end of a block takes.
 * It accepts anything: whether the code is right is for the guest to say.
 */
export abstract class Scanner {
  readonly mentions: Mention[] = [];
  /** Where a line that starts inside a string starts. */
  readonly stringLines = new Set<number>();
  /** Where a line that holds only a `//` comment starts. */
  readonly commentLines = new Set<number>();
  #depth = 0;
  /** Quotes before this offset were found to have no end on their line, and are not tried again. */
  #unclosedUntil = 0;

  constructor(
    protected readonly text: string,
    public at: number,
  ) {}

  /** Stops at the `}` that closes the block, or at the end of the text. */
  scan(): this {
    this.startLine();
    this.code('{', '}');
    return this;
  }

  /** Steps over one token that is not a bracket or a line break. */
  protected abstract token(char: string): void;

  /** Stops at the bracket that closes the one just passed. */
  protected code(opening: string, closing: string): void {
    this.nested(() => {
      for (let open = 0; this.at < this.text.length; ) {
        const char = this.text.charAt(this.at);
        if (char === closing && open-- === 0) return;
        if (char === opening) open++;
        if (char === '\n') this.lineBreak();
        else this.token(char);
      }
    });
  }

  protected nested(body: () => void): void {
    if (++this.#depth > LIMITS.nesting) throw new TooDeep();
    body();
    this.#depth--;
  }

  protected lineBreak(): void {
    this.at++;
    this.startLine();
  }

  protected startLine(): void {
    const start = this.at;
    if (this.take(SLASH_COMMENT)) this.commentLines.add(start);
  }

  /**
   * Steps over a string whose opening quote was just passed. `inner` may step over an interpolation, and says if it did.
   * A one-line string with no end is taken for no string at all, so that it cannot swallow the block's brace.
   */
  protected quoted(closing: string, { multiline = false, escapes = true } = {}, inner?: () => boolean): void {
    const [start, mentioned] = [this.at, this.mentions.length];
    if (!multiline && start < this.#unclosedUntil) return;
    while (this.at < this.text.length && (multiline || this.text[this.at] !== '\n')) {
      if (this.skip(closing)) return;
      if (inner?.()) continue;
      if (escapes && this.text[this.at] === '\\') this.at++;
      this.stringCharacter();
    }
    if (multiline) return;
    this.#unclosedUntil = this.at;
    this.at = start;
    this.mentions.length = mentioned;
  }

  protected stringCharacter(): void {
    if (this.text[this.at++] === '\n') this.stringLines.add(this.at);
  }

  protected mention(pattern: RegExp): boolean {
    const start = this.at;
    const name = this.take(pattern);
    if (name) this.mentions.push({ name, range: [start, this.at] });
    return Boolean(name);
  }

  protected take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text)?.[0];
    this.at += match?.length ?? 0;
    return match;
  }

  protected skip(token: string): boolean {
    const found = this.text.startsWith(token, this.at);
    if (found) this.at += token.length;
    return found;
  }
}

/** For text, and the languages that only parse: braces balance, except between double quotes. */
export class PlainScanner extends Scanner {
  protected token(char: string): void {
    this.at++;
    if (char === '"') this.quoted('"');
  }
}
