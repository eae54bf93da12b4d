import { Scanner } from './scanner.ts';

const STRING_START = /[rbuft]{0,2}('''|"""|'|")/iy;

export class PythonScanner extends Scanner {
  protected token(char: string): void {
    if (char === '#') this.take(/[^\n]*/y);
    else if (!this.mention(/\$\w+/y) && !this.#string() && !this.take(/\w+/y)) this.at++;
  }

  #string(): boolean {
    const opening = this.take(STRING_START);
    if (!opening) return false;
    const quote = opening.replace(/^\w*/, '');
    this.quoted(quote, { multiline: quote.length === 3 }, /[ft]/i.test(opening) ? () => this.#field() : undefined);
    return true;
  }

  /** `{expression:format}` in an f-string. */
  #field(): boolean {
    if (this.skip('{{') || this.take(/\\(?=\{)/y)) return true;
    if (!this.skip('{')) return false;
    this.nested(() => {
      this.#fieldExpression();
      while (this.at < this.text.length && !/[\n"']/.test(this.text.charAt(this.at)) && !this.skip('}')) {
        if (!this.#field()) this.at++;
      }
    });
    return true;
  }

  #fieldExpression(): void {
    for (let open = 0; this.at < this.text.length; ) {
      const char = this.text.charAt(this.at);
      if (open <= 0 && ':}'.includes(char)) return;
      if ('([{'.includes(char)) open++;
      if (')]}'.includes(char)) open--;
      this.token(char);
    }
  }
}
