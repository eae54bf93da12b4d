/** Remembers the last few answers to questions whose answer never changes. A failure or an undefined is not kept. */
export class Recent<V> {
  readonly #answers = new Map<string, { answer: Promise<V>; weight: number }>();

  /** `most` bounds the sum of their weights. */
  constructor(
    private readonly most: number,
    private readonly weigh: (value: V) => number = () => 1,
  ) {}

  get(question: string, ask: () => Promise<V>): Promise<V> {
    const kept = this.#answers.get(question) ?? { answer: ask(), weight: 1 };
    const forget = () => this.#answers.delete(question);
    forget();
    this.#answers.set(question, kept);
    kept.answer.then((value) => {
      if (value === undefined) forget();
      else kept.weight = this.weigh(value);
      this.#trim();
    }, forget);
    return kept.answer;
  }

  #trim(): void {
    let room = this.most;
    for (const [question, { weight }] of [...this.#answers].reverse()) {
      room -= weight;
      if (room < 0) this.#answers.delete(question);
    }
  }

  forget(question: string): void {
    this.#answers.delete(question);
  }
}
