import { endOfString } from '../../util/json-text.ts';
import { didYouMean } from '../../util/suggest.ts';
import { type JsonText, preview } from '../value.ts';
import type { Literal, Name } from './ast.ts';
import type { Source } from './source.ts';

const SPACE = /\s+|\/\/[^\n]*/y;
const ID = /0x\w+/y;
const ADDRESS = /\$\w+/y;
const WORD = /[\p{L}_][\p{L}\p{M}\p{N}_]*/uy;
const NUMBER = /-?\d+(\.\d+)?([eE][+-]?\d+)?(?!\w)/y;
const ANY_TOKEN = /(::|[§@$])?[\p{L}\p{N}_]+|[\s\S]/uy;
const ESCAPES: Record<string, string> = { '"': '"', '\\': '\\', n: '\n', r: '\r', t: '\t' };

/** Reads tokens one at a time, since only the parser knows where a guest's code begins. */
export class Cursor {
  /** Where the last token ended. */
  end = 0;
  /** Where the next one starts. */
  at = 0;

  constructor(readonly source: Source) {
    this.moveTo(0);
  }

  get done(): boolean {
    return this.at >= this.source.text.length;
  }

  moveTo(offset: number): void {
    this.end = offset;
    this.at = offset;
    for (let space = this.#match(SPACE); space; space = this.#match(SPACE)) this.at += space.length;
  }

  /** A token that ends in a letter matches only a whole word. `@` is how ASCII spells `§`. */
  sees(token: string): boolean {
    const { text } = this.source;
    const spelling = token[0] === '§' && text[this.at] === '@' ? `@${token.slice(1)}` : token;
    return text.startsWith(spelling, this.at) && !/^\w\w$/.test(token.slice(-1) + text.charAt(this.at + token.length));
  }

  take(token: string): boolean {
    const seen = this.sees(token);
    if (seen) this.moveTo(this.at + token.length);
    return seen;
  }

  takeAny<T extends string>(tokens: readonly T[]): T | undefined {
    return tokens.find((token) => this.take(token));
  }

  expect(token: string, hint?: string): void {
    if (!this.take(token)) this.expected(`"${token}"`, hint);
  }

  /** One of `tokens`, or a fault that suggests the nearest. */
  expectAny<T extends string>(tokens: readonly T[], what: string): T {
    const token = this.takeAny(tokens);
    if (token) return token;
    const found = preview(this.#match(ANY_TOKEN) ?? '', 40);
    const meant = tokens.find((token) => token.replace(/^\W+/, '').toLowerCase() === found.toLowerCase());
    const nearest = meant ? `Did you mean "${meant}"?` : didYouMean(found.toUpperCase(), tokens);
    return this.expected(what, (found.length > 1 && nearest) || `Write one of ${tokens.join(', ')}.`);
  }

  name(pattern: RegExp): Name | undefined {
    const [name, at] = [this.#match(pattern), this.at];
    if (name === undefined) return undefined;
    this.moveTo(at + name.length);
    return { name, at };
  }

  id = (): Name | undefined => this.name(ID);
  address = (): Name | undefined => this.name(ADDRESS);
  word = (): Name | undefined => this.name(WORD);

  expectId(): Name {
    return this.id() ?? this.expected('an id', 'An id is 0x and then letters, digits or underscores, as in 0x1A.');
  }

  expectAddress(): Name {
    const hint = 'An address is $ and then letters, digits or underscores, as in $0xTOTAL.';
    return this.address() ?? this.expected('an address', hint);
  }

  /** A string, a number, true, false, null, or an id, which stands for its own text. */
  literal(): Literal | undefined {
    const { at } = this;
    const text = this.string() ?? this.id()?.name;
    const json =
      text === undefined ? (this.takeAny(['true', 'false', 'null']) ?? this.#number()) : JSON.stringify(text);
    return json === undefined ? undefined : { kind: 'literal', json: json as JsonText, at };
  }

  string(): string | undefined {
    const { at, source } = this;
    if (source.text[at] !== '"') return undefined;
    const end = endOfString(source.text, at) ?? source.fail(at, 'This string is never closed.', 'End it with a ".');
    this.moveTo(end);
    // An escape that the language lacks stays as written, so that "C:\data" and "\d+" mean what they say.
    return source.text.slice(at + 1, end - 1).replace(/\\([\s\S])/g, (whole, letter) => ESCAPES[letter] ?? whole);
  }

  /** Reads `{ item, item }`. The commas are optional. */
  block<T>(item: () => T): T[] {
    const opening = this.at;
    this.expect('{');
    const items: T[] = [];
    while (!this.take('}')) {
      if (this.done) this.source.fail(opening, 'This block is never closed.', 'End it with a }.');
      items.push(item());
      this.take(',');
    }
    return items;
  }

  expected(what: string, hint?: string): never {
    const found = this.#match(ANY_TOKEN);
    const seen = found === undefined ? 'the file ends' : `found "${preview(found, 40)}"`;
    return this.source.fail(found ? this.at : this.end, `Expected ${what}, but ${seen}.`, this.#slip() ?? hint);
  }

  /** What editors and keyboards do to a file. */
  #slip(): string | undefined {
    const next = this.source.text.slice(this.at, this.at + 2);
    if (/^[“”‘’']/.test(next)) return 'Write a string between straight double quotes.';
    if (next === 'Â§') return 'The file was read in one encoding and saved in another. Replace each Â§ with §.';
    if (next.startsWith('#')) return 'Outside a Python or shell body, a comment starts with //.';
    if (/^[\p{L}\p{M}]/u.test(next) && this.end === this.at && /\w/.test(this.source.text.charAt(this.at - 1))) {
      return 'Ids and addresses hold only the letters A to Z, digits and underscores.';
    }
    return undefined;
  }

  #number(): string | undefined {
    const number = this.name(NUMBER);
    if (number && /[.eE]/.test(number.name) && !Number.isFinite(Number(number.name))) {
      this.source.fail(number.at, 'This number is too large.');
    }
    return number?.name.replace(/^(-?)0+(?=\d)/, '$1');
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    return pattern.exec(this.source.text)?.[0];
  }
}
