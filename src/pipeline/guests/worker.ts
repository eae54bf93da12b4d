// The wire format. A request is two sizes on a line of 22 bytes, then that much JSON about the call, then its inputs.
// A reply is the line "SIZE MARKER REUSABLE EXIT_CODE", then that many bytes. What the node prints goes to standard
// error, and MARKER follows it there, so that no print can be taken for a result or for another node's.

import type { Ending, Running } from '../../sandbox/sandbox.ts';
import { Timer } from '../../util/timers.ts';
import { LIMITS } from '../limits.ts';
import { TOO_LARGE } from '../value.ts';
import { type CallLimits, failed, type GuestOutcome, overLimit, Printed, readReply } from './guest.ts';

const HEADER = /^(\d{1,15}) ([0-9a-f]{16}) ([01]) (\d{1,3})\n/;
const LONGEST_HEADER = 40;
const MARKER_BYTES = 16;

interface Header {
  /** Of the header, and of it with its body. */
  size: number;
  total: number;
  marker: string;
  reusable: boolean;
  code: number;
}

/** A warm interpreter, which takes one call at a time. */
export class Worker {
  /** False once it has ended, or a node may have left something in it. */
  reusable = true;
  #exchange = new Exchange();
  #settle: ((outcome: GuestOutcome) => void) | undefined;
  #fail: ((error: unknown) => void) | undefined;
  /** Why Assay ended it. */
  #verdict: string | undefined;
  readonly #ended: Promise<void>;

  constructor(
    private readonly running: Running,
    private readonly limits: CallLimits,
  ) {
    running.stdout.on('data', (chunk) => this.#advance(this.#exchange.addReply(chunk)));
    running.stderr.on('data', (chunk) => this.#advance(this.#exchange.addPrinted(chunk)));
    this.#ended = running.ended.then(
      (ending) => {
        this.reusable = false;
        this.#verdict ??= this.#explain(ending);
        this.#settle?.(failed(this.#verdict, this.#exchange.printed()));
      },
      (error) => {
        // The sandbox itself failed, as when its container is ended from outside. That is no fault of the node's.
        this.reusable = false;
        this.#fail?.(error);
      },
    );
  }

  async call(request: object, inputs: string): Promise<GuestOutcome> {
    const about = JSON.stringify(request);
    const sizes = [about, inputs].map((text) => String(Buffer.byteLength(text)).padStart(10, '0'));
    const timer = new Timer(this.limits.seconds, () => this.#abandon(this.#words('time')));
    try {
      return await new Promise((resolve, reject) => {
        this.#settle = resolve;
        this.#fail = reject;
        if (this.reusable) this.running.stdin?.write(`${sizes.join(' ')}\n${about}${inputs}`);
        else this.#ended.then(() => resolve(failed(this.#verdict ?? '', this.#exchange.printed())));
      });
    } finally {
      timer.clear();
    }
  }

  stop(): Promise<void> {
    this.reusable = false;
    this.running.stop();
    return this.#ended;
  }

  #advance(problem: 'output' | 'too-large' | 'garbled' | undefined): void {
    if (this.#verdict) return;
    if (problem === 'output') this.#abandon(this.#words(problem));
    else if (problem) this.#abandon(problem === 'too-large' ? TOO_LARGE : "It wrote to Assay's own channel.");
    else if (this.#exchange.complete) this.#deliver();
  }

  #deliver(): void {
    const { reply, printed, reusable, code } = this.#exchange.result();
    this.#exchange = new Exchange();
    this.reusable &&= reusable && this.#settle !== undefined;
    this.#settle?.(reply ? readReply(reply, printed) : failed(exitedEarly(code), printed));
    this.#settle = undefined;
  }

  #abandon(verdict: string | undefined): void {
    this.#verdict ??= verdict;
    void this.stop();
  }

  #words(limit: 'time' | 'output' | 'memory'): string | undefined {
    return overLimit({ kind: 'over-limit', limit }, this.limits);
  }

  #explain(ending: Ending): string {
    const heapWasFull = this.#exchange.printed().includes('JavaScript heap out of memory');
    const limit = heapWasFull ? this.#words('memory') : overLimit(ending, this.limits);
    return limit ?? (ending.kind === 'exited' ? exitedEarly(ending.code) : 'It was stopped.');
  }
}

function exitedEarly(code: number): string {
  if (code === 127) return 'Its interpreter is not installed.';
  return `It exited ${code === 0 ? '' : 'abnormally '}before it returned.`;
}

/** What has come back so far for one call. */
class Exchange {
  readonly #chunks: Buffer[] = [];
  #received = 0;
  #header: Header | undefined;
  readonly #printed = new Printed();
  /** The last bytes printed, which may turn out to be the marker. */
  #held = Buffer.alloc(0);

  get complete(): boolean {
    return this.#received === this.#header?.total && this.#held.toString('latin1') === this.#header.marker;
  }

  addReply(chunk: Buffer): 'too-large' | 'garbled' | undefined {
    this.#chunks.push(chunk);
    this.#received += chunk.length;
    this.#header ??= this.#readHeader();
    if (!this.#header) return this.#received >= LONGEST_HEADER ? 'garbled' : undefined;
    if (this.#header.total - this.#header.size > LIMITS.valueBytes + 1) return 'too-large';
    return this.#received > this.#header.total ? 'garbled' : undefined;
  }

  addPrinted(chunk: Buffer): 'output' | undefined {
    const bytes = Buffer.concat([this.#held, chunk]);
    if (bytes.length > MARKER_BYTES) this.#printed.add(bytes.subarray(0, -MARKER_BYTES));
    this.#held = bytes.subarray(-MARKER_BYTES);
    return this.#printed.size > LIMITS.printedBytes ? 'output' : undefined;
  }

  /** For a call that was cut short. */
  printed(): string {
    this.#printed.add(this.#held);
    this.#held = Buffer.alloc(0);
    return this.#printed.text();
  }

  result(): { reply: string; printed: string; reusable: boolean; code: number } {
    const { size = 0, reusable = false, code = 0 } = this.#header ?? {};
    return { reply: Buffer.concat(this.#chunks).toString('utf8', size), printed: this.#printed.text(), reusable, code };
  }

  #readHeader(): Header | undefined {
    const start = Buffer.concat(this.#chunks, Math.min(this.#received, LONGEST_HEADER)).toString('latin1');
    const [line, bytes, marker = '', reusable, code] = HEADER.exec(start) ?? [];
    if (!line) return undefined;
    const size = line.length;
    return { size, total: size + Number(bytes), marker, reusable: reusable === '1', code: Number(code) };
  }
}
