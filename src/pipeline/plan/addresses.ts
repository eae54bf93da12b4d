import type { KeyValue, Name, Root } from '../syntax/ast.ts';
import { plainText } from '../value.ts';
import type { Faults } from './faults.ts';
import type { Origin, Plan } from './plan.ts';

/** What holds each address and key, as of the root that was added last. */
export class Addresses {
  readonly origins = new Map<string, Origin>();
  readonly secrets: Plan['secrets'] = [];
  readonly #writtenAt = new Map<string, number>();

  constructor(private readonly faults: Faults) {}

  add(root: Root): void {
    for (const pair of root.context) {
      // Roots run in order, so a later one may set a constant again.
      const earlier = this.#writtenAt.get(pair.key.name) ?? Infinity;
      const resets = earlier < root.id.at && this.origins.get(pair.key.name)?.kind !== 'node';
      this.#write(pair.key, this.#originOf(pair), resets);
    }
    for (const { id, outputs } of root.nodes) {
      for (const { address } of outputs) this.#write(address, { kind: 'node', id: id.name });
    }
  }

  #originOf({ value }: KeyValue): Origin {
    if (value.kind === 'name') {
      const origin = this.origins.get(value.name);
      const hint = '::CTX is loaded first, so it can name only what an earlier entry or root has set.';
      if (!origin) this.faults.error('unresolved', value.at, `${value.name} is not set yet.`, hint);
      return origin ?? { kind: 'result' };
    }
    if (!value.json.startsWith('"ENV:')) return { kind: 'constant', json: value.json };
    const secret = { kind: 'secret', variable: plainText(value.json).slice('ENV:'.length), at: value.at } as const;
    this.secrets.push(secret);
    return secret;
  }

  #write({ name, at }: Name, origin: Origin, resets = false): void {
    const earlier = this.#writtenAt.get(name);
    if (earlier === undefined || resets) {
      this.origins.set(name, origin);
      this.#writtenAt.set(name, at);
      return;
    }
    const message = `${name} has two writers: here, and on line ${this.faults.source.lineAt(earlier)}.`;
    this.faults.error('two-writers', at, message, 'Give one of them another address.');
  }
}
