import { didYouMean } from '../../util/suggest.ts';
import type { Module } from '../read/module.ts';
import { own } from '../values.ts';
import { type Answer, hasEntry } from './guest.ts';
import { Schemas } from './validate.ts';

export interface AskOptions {
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** A running module. */
export interface Asked {
  module: Module;
  ask(op: string, input: unknown, options?: AskOptions): Promise<Answer>;
  describe(): Promise<Answer>;
  close(): Promise<void>;
}

/** `thrown`: the module's own error. `refused`: the call never reached it. `broke`: it gave no answer that counts. */
export type CallResult =
  | { kind: 'out'; out: unknown }
  | { kind: 'thrown' | 'refused' | 'broke'; code: string; message: string; hint?: string };

/** Holds both ends of each call to their schemas. */
export class CheckedModule {
  readonly schemas: Schemas;

  constructor(
    readonly name: string,
    private readonly asked: Asked,
  ) {
    this.schemas = new Schemas(asked.module.interface);
  }

  /** `input` is plain JSON. It rejects only for a fault of the machine or of a schema. */
  async call(op: string, input: unknown, options?: AskOptions): Promise<CallResult> {
    const refusal = this.#refusal(op, input);
    if (refusal) return { kind: 'refused', ...refusal };
    const answer = await this.asked.ask(op, input, options);
    if (answer.kind === 'error') return { ...answer, kind: 'thrown' };
    if (answer.kind === 'silence') {
      return {
        kind: 'broke',
        code: answer.code,
        message: `${this.name}.${op} ${answer.what}.\n${answer.stderr}`.trim(),
      };
    }
    const bad = this.schemas.complaint(op, 'out', answer.out);
    if (!bad) return answer;
    return {
      kind: 'broke',
      code: 'bad-output',
      message: `The output of ${this.name}.${op} breaks its schema: ${bad}.`,
    };
  }

  /** Spares the first call the wait for a sandbox. */
  async start(): Promise<void> {
    if (hasEntry(this.asked.module)) await this.asked.describe();
  }

  close(): Promise<void> {
    return this.asked.close();
  }

  #refusal(op: string, input: unknown) {
    const {
      name,
      asked: { module },
    } = this;
    if (!own(module.interface.operations, op)) {
      const known = Object.keys(module.interface.operations);
      const hint = (op && didYouMean(op, known)) || `It has: ${known.map((one) => `${name}.${one}`).join(', ')}.`;
      if (!op) return { code: 'usage', message: `Name an operation of ${name}.`, hint };
      return { code: 'ENOOP', message: `${name} has no operation "${op}" (ENOOP).`, hint };
    }
    const bad = this.schemas.complaint(op, 'in', input);
    if (bad) return { code: 'bad-input', message: `The input of ${name}.${op} breaks its schema: ${bad}.` };
    if (hasEntry(module)) return undefined;
    return { code: 'no-entry', message: `The implementation of ${name} has no ${module.toolchain.entry} to call.` };
  }
}
