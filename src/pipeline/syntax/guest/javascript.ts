import { Scanner } from './scanner.ts';

const WORD = /[\p{ID_Continue}$]+/uy;
const REGULAR_EXPRESSION = /\/(?:[^\\/[\n]|\\.|\[(?:[^\\\]\n]|\\.){0,1000}\]){1,5000}\//y;
/** After these, a slash starts a regular expression. After any other word or a closing bracket, it divides. */
const BEFORE_A_VALUE =
  /^(return|typeof|case|in|of|void|delete|throw|else|do|yield|await|\.\.\.|[-+*/%=<>!&|^~?:;,([{}]?)$/;

export class JavaScriptScanner extends Scanner {
  #previous = '';

  protected token(char: string): void {
    if (this.take(/[^\S\n]+|\/\/[^\n]*/y)) return;
    if (this.skip('/*')) this.#comment();
    else this.#previous = this.#literal(char) ? '"' : (this.#word() ?? this.take(/\.\.\.|\+\+|--|[\s\S]/y) ?? '');
  }

  #comment(): void {
    const end = this.text.indexOf('*/', this.at);
    this.at = end < 0 ? this.text.length : end + 2;
  }

  #literal(char: string): boolean {
    if (char === '/') return BEFORE_A_VALUE.test(this.#previous) && Boolean(this.take(REGULAR_EXPRESSION));
    if (!`"'\``.includes(char)) return false;
    this.at++;
    this.quoted(char, { multiline: char === '`' }, char === '`' ? () => this.#interpolation() : undefined);
    return true;
  }

  #interpolation(): boolean {
    if (!this.skip('${')) return false;
    this.#previous = '';
    this.code('{', '}');
    this.at++;
    return true;
  }

  #word(): string | undefined {
    const start = this.at;
    const word = this.take(WORD);
    if (word && /^\$\w+$/.test(word) && this.#previous !== '.') {
      this.mentions.push({ name: word, range: [start, this.at] });
    }
    return word;
  }
}
