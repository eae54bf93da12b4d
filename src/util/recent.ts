/** Remembers the last few answers to questions whose answer never changes. A failure or an undefined is not kept. */
export class Recent<V> {
  readonly #answers = new Map<string, Promise<V>>();

  constructor(private readonly most: number) {}

  get(question: string, ask: () => Promise<V>): Promise<V> {
    const answer = this.#answers.get(question) ?? ask();
    const forget = () => this.#answers.delete(question);
    forget();
    this.#answers.set(question, answer);
    for (const oldest of [...this.#answers.keys()].slice(0, -this.most)) this.#answers.delete(oldest);
    answer.then((value) => value === undefined && forget(), forget);
    return answer;
  }
}
