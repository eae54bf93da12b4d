import type { Ending } from '../../sandbox/sandbox.ts';
import { LIMITS, megabytes } from '../limits.ts';
import { faultInJson, type JsonText, preview } from '../value.ts';

/** One run of one body. */
export interface GuestCall {
  /** With each address spelt as a variable of its language. */
  code: string;
  inputs: [variable: string, json: JsonText][];
  env: Record<string, string>;
  /** The same for all the elements of one map, so that its code is compiled once. */
  mapId?: string;
}

export interface Frame {
  /** In the body, from 0. */
  row: number;
  /** The function, unless it is the body itself. */
  name?: string;
}

export interface GuestFailure {
  message: string;
  /** The same, with nothing in it that the guest computed. */
  gist: string;
  /** Which part of a result is at fault, and the fix. Handlers do not get it, so it is not in their commitments. */
  advice?: string;
  /** Innermost last. */
  frames: Frame[];
}

export type GuestOutcome = { printed: string } & ({ json: JsonText } | { failure: GuestFailure });

export interface CallLimits {
  seconds: number;
  memoryMb: number;
  diskMb: number;
}

/** In Python and a shell, the variable for `$name` is this and then `name`. */
export const VARIABLE_PREFIX = '_assay_';

/** A guest's words, with each such variable spelt as its address. */
export function spelt(text: string): string {
  return text.replaceAll(VARIABLE_PREFIX, '$');
}

/** A failure in Assay's own words. */
export function failed(message: string, printed = ''): GuestOutcome {
  return { printed, failure: { message, gist: message, frames: [] } };
}

export function withAdvice({ message, advice }: Pick<GuestFailure, 'message' | 'advice'>): string {
  return advice ? `${message.replace(/\.$/, '')}. ${advice}` : message;
}

/** A result, unless it cannot be a value. */
export function returned(json: JsonText, printed = ''): GuestOutcome {
  const fault = faultInJson(json);
  return fault ? failed(fault, printed) : { printed, json };
}

export function overLimit(ending: Ending, { seconds, memoryMb, diskMb }: CallLimits): string | undefined {
  if (ending.kind !== 'over-limit') return undefined;
  if (ending.limit === 'memory') return `It ran out of memory (${memoryMb} MB).`;
  if (ending.limit === 'disk') return `It wrote more to disk than its limit allows (${diskMb} MB).`;
  if (ending.limit === 'output') return `It printed more than ${megabytes(LIMITS.printedBytes)}.`;
  return ending.limit === 'processes' ? 'It started too many processes.' : `It ran out of time (${seconds} s).`;
}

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

const LONGEST_MESSAGE = 4000;
const MOST_FRAMES = 20;
/** Only these names are told of a node that holds a secret, since a guest can give an error any name. */
const BUILT_IN_ERROR =
  /^(Assertion|Attribute|FileNotFound|HTTP|Import|Indentation|Index|JSONDecode|Key|Memory|ModuleNotFound|Name|OS|Permission|Range|Recursion|Reference|Runtime|Syntax|Timeout|Type|URL|Value|ZeroDivision|)Error$/;

/** `=` and the result, or `!` and an error. A guest is not trusted to have written either. */
export function readReply(reply: string, printed: string): GuestOutcome {
  const body = reply.slice(1).trim();
  const fault = faultInJson(body);
  if (fault) return failed(fault, printed);
  if (reply.startsWith('=')) return { printed, json: body as JsonText };
  return { printed, failure: failureIn(JSON.parse(body) ?? {}) };
}

function failureIn({ type, message, advice, frames, stack }: Record<string, unknown>): GuestFailure {
  const name = typeof type === 'string' ? type : 'Error';
  // Python counts these lines from the body's start, so they would mislead.
  const lineNumbers = /^(Syntax|Indentation)Error$/.test(name) ? / \(detected at line \d+\)| on line \d+/g : /^$/;
  const words = (typeof message === 'string' ? message : '').replace(lineNumbers, '');
  return {
    message: preview(spelt(words ? `${name}: ${words}` : name), LONGEST_MESSAGE),
    gist: `It raised ${BUILT_IN_ERROR.test(name) ? name : 'an error'}.`,
    advice: typeof advice === 'string' ? preview(advice, LONGEST_MESSAGE) : undefined,
    frames: (typeof stack === 'string' ? framesInStack(stack) : listedFrames(frames)).slice(-MOST_FRAMES),
  };
}

function listedFrames(frames: unknown): Frame[] {
  return (Array.isArray(frames) ? frames : [])
    .filter((frame) => Number.isInteger(frame?.line) && typeof frame.name === 'string')
    .map(({ line, name }) => ({ row: line - 1, name: preview(name, 100) }));
}

/** A stack lists the innermost call first. A syntax error's starts with its place alone. */
function framesInStack(stack: string): Frame[] {
  const places = stack.slice(0, 100_000).matchAll(/^(?: {4}at (?:async )?(?:(\S{1,100}) \()?)?<node>:(\d{1,9})/gm);
  return [...places].map(([, name, line]) => ({ row: Number(line) - 1, name })).reverse();
}
