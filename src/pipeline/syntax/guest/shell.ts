import { Scanner } from './scanner.ts';

const HERE_DOCUMENT = /<<-?[ \t]*(?:'[^'\n]+'|"[^"\n]+"|\\?[A-Za-z_][\w-]*)/y;

export class ShellScanner extends Scanner {
  /** The here-documents that start after this line. */
  #pending: { delimiter: string; expands: boolean }[] = [];

  protected token(char: string): void {
    if (char === '#' && /[\s;&|({]|^$/.test(this.text.charAt(this.at - 1))) this.take(/[^\n]*/y);
    else if (this.skip("$'")) this.quoted("'", { multiline: true });
    else if (this.skip("'")) this.quoted("'", { multiline: true, escapes: false });
    else if (this.skip('"')) this.quoted('"', { multiline: true }, () => this.#expansion());
    else if (this.skip('((')) this.#arithmetic();
    else if (!this.take(/\\.|<<</y) && !this.#expansion() && !this.#hereDocument()) this.at++;
  }

  protected override lineBreak(): void {
    if (this.#pending.length === 0) super.lineBreak();
    for (const { delimiter, expands } of this.#pending.splice(0)) {
      while (this.at < this.text.length) {
        this.stringCharacter();
        const start = this.at;
        if (this.take(/[^\n]*/y)?.trim() === delimiter) break;
        if (expands) this.#expandLine(start);
      }
    }
  }

  #expandLine(start: number): void {
    for (this.at = start; this.at < this.text.length && this.text[this.at] !== '\n'; ) {
      if (!this.take(/\\./y) && !this.#expansion()) this.at++;
    }
  }

  #hereDocument(): boolean {
    const opening = this.take(HERE_DOCUMENT);
    if (opening)
      this.#pending.push({ delimiter: opening.replace(/^<<-?\s*|['"\\]/g, ''), expands: !/['"\\]/.test(opening) });
    return Boolean(opening);
  }

  /** In here, `<<` is a shift. */
  #arithmetic(): void {
    for (let open = 2; open > 0 && this.at < this.text.length && this.text[this.at] !== '\n'; ) {
      if (this.#expansion()) continue;
      const char = this.text[this.at++];
      open += char === '(' ? 1 : char === ')' ? -1 : 0;
    }
  }

  #expansion(): boolean {
    if (this.text[this.at] !== '$') return false;
    if (this.skip('$((')) this.nested(() => this.#arithmetic());
    else if (this.skip('$(')) this.#until('(', ')');
    else if (this.take(/\$\{#?/y)) this.#parameter();
    else if (!this.mention(/\$\w+/y)) this.take(/\$[$#]?/y);
    return true;
  }

  #parameter(): void {
    const start = this.at;
    const name = this.take(/\w+/y);
    if (name) this.mentions.push({ name: `$${name}`, range: [start, this.at] });
    this.nested(() => this.quoted('}', {}, () => this.#expansion()));
  }

  #until(opening: string, closing: string): void {
    this.code(opening, closing);
    this.at++;
  }
}
