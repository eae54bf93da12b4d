import { createHash } from 'node:crypto';
import type { HostSecret } from '../../sandbox/grant.ts';
import { AssayError, type SourceLocation } from '../../util/errors.ts';
import { Redactor } from '../../util/redact.ts';
import type { Plan } from '../plan/plan.ts';
import { type JsonText, plainText, type RunValue } from '../value.ts';
import { placeholderFor, variablesIn } from '../variables.ts';
import { Seal } from './seal.ts';

/** A shorter secret, such as `1`, is in every text. It is still tracked, but not searched for. */
const SHORTEST_SOUGHT = 6;
/** The hash of anything shorter could be reversed by trying every input. */
const SHORTEST_HASHED = 8;
const SHA2 = ['sha256', 'sha224', 'sha384', 'sha512'];

/** The secrets of one run. Taint follows the graph; searching for them catches one that came in some other way. */
export class Secrets {
  readonly #environment: Record<string, string | undefined>;
  readonly #values = new Map<string, string>();
  readonly #sought: Redactor;
  /** Those that no node holds. */
  readonly swapped: HostSecret[] = [];
  /** Of every variable that the run was given. */
  readonly names: string[];
  readonly seal: Seal;
  /** A node read a file that holds a secret of an earlier run, which this one cannot look for. */
  inherited = false;

  constructor(plan: Plan, env: string[] = [], environment: Record<string, string | undefined> = process.env) {
    this.#environment = environment;
    for (const { variable, at } of plan.secrets) {
      const place = plan.source.locate(at);
      if (!env.includes(variable)) {
        const hint = `If the pipeline should have it, give it with --env ${variable}.`;
        throw new AssayError('secret-refused', `This run may not read the variable ${variable}.`, { at: place, hint });
      }
      this.#read(variable, place);
    }
    const variables = variablesIn(env);
    this.names = variables.map(({ name }) => name);
    for (const { name, hosts } of variables) {
      if (hosts.length === 0) this.#values.set(name, this.#read(name));
      for (const host of hosts)
        this.swapped.push({ host, placeholder: placeholderFor(name), value: this.#readToken(name) });
    }
    this.seal = new Seal(this.held.filter(({ length }) => length >= SHORTEST_HASHED));
    const all = [...this.held, ...this.swapped.map(({ value }) => value)];
    this.#sought = new Redactor(all.filter(({ length }) => length >= SHORTEST_SOUGHT));
  }

  /** The values that nodes may be given. */
  get held(): string[] {
    return [...this.#values.values()];
  }

  valueOf(variable: string): string {
    return this.#values.get(variable) ?? '';
  }

  hold(json: JsonText, tainted = false): RunValue {
    return { json, secret: tainted || this.#sought.finds(json) };
  }

  finds(text: string): boolean {
    return this.#sought.finds(text);
  }

  redact(text: string): string {
    return this.#sought.redact(text);
  }

  /** Whether a tainted node's result may be shown. `inputs` are all that it was given. */
  releases(intent: string, result: JsonText, inputs: RunValue[], variables: string[]): boolean {
    if (this.inherited) return false;
    const secrets = this.held;
    if (intent === 'std.sec.mask.pii') return !new Redactor(secrets).finds(result);
    if (intent !== 'std.sec.hash.sha2') return false;
    // Padding or encoding a short secret does not make it harder to guess, and any tainted value may be just that.
    const short = secrets.filter(({ length }) => length > 0 && length < SHORTEST_HASHED);
    const long = secrets.filter(({ length }) => length >= SHORTEST_HASHED);
    const holds = (text: string, some: string[]) => some.some((secret) => text.includes(secret));
    const texts = inputs.flatMap(({ json, secret }) => {
      const text = plainText(json);
      return secret && short.length > 0 && !holds(text, long) ? [] : text;
    });
    return [...texts, ...variables.map((name) => this.valueOf(name))]
      .filter((text) => text.length >= SHORTEST_HASHED && !holds(text, short))
      .some((text) => digestsOf(text).includes(result));
  }

  #read(variable: string, at?: SourceLocation): string {
    const value = Object.hasOwn(this.#environment, variable) ? this.#environment[variable] : undefined;
    if (value === undefined) {
      const hint = 'Export it, and run again.';
      throw new AssayError('no-secret', `The variable ${variable} is not set.`, { at, hint });
    }
    return value;
  }

  #readToken(variable: string): string {
    const value = this.#read(variable).trim();
    if (value.length >= SHORTEST_SOUGHT && !/[\r\n]/.test(value)) return value;
    const message = `${variable} must be one line of at least ${SHORTEST_SOUGHT} characters, or it cannot be stripped from replies.`;
    throw new AssayError('no-secret', message, {
      hint: `To hand it to the node, write --env ${variable}, with no host.`,
    });
  }
}

/** Each way in which a guest would return a SHA-2 of the text, as JSON. */
function digestsOf(text: string): string[] {
  return SHA2.flatMap((algorithm) => {
    const digest = createHash(algorithm).update(text).digest();
    const hex = digest.toString('hex');
    const fromShell = [hex, `${hex}  -`].map((stdout) => ({ stdout, stderr: '', exit_code: 0 }));
    return [hex, hex.toUpperCase(), digest.toString('base64'), ...fromShell].map((form) => JSON.stringify(form));
  });
}
