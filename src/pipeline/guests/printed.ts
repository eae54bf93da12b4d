const KEPT_BYTES = 32 * 1024;

/** What a guest prints: the start and the end of it, however much there is. */
export class Printed {
  size = 0;
  #head = Buffer.alloc(0);
  #tail = Buffer.alloc(0);

  add(chunk: Buffer): void {
    this.size += chunk.length;
    const room = Math.max(0, KEPT_BYTES - this.#head.length);
    if (room > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
    if (chunk.length > room) this.#tail = Buffer.concat([this.#tail, chunk.subarray(room)]).subarray(-KEPT_BYTES);
  }

  text(): string {
    const left = this.size - this.#head.length - this.#tail.length;
    return left > 0
      ? `${this.#head}\n… ${left} bytes left out …\n${this.#tail}`
      : `${Buffer.concat([this.#head, this.#tail])}`;
  }
}
