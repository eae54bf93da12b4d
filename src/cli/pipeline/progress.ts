import { isFailure, type NodeEvent } from '../../pipeline/document.ts';
import { oneLine, errorStyle as style } from '../ui/style.ts';

const CLEAR_LINE = '\r\x1b[K';
const REDRAW_MS = 50;

/** A line on standard error for each node that ends. A terminal also has one below them for those that are running. */
export class NodeProgress {
  readonly #live = Boolean(process.stderr.isTTY) && process.env.TERM !== 'dumb';
  readonly #running = new Set<string>();
  #lines = '';
  #timer: NodeJS.Timeout | undefined;

  show(event: NodeEvent): void {
    if (event.kind === 'started') this.#running.add(event.node);
    else this.#lines += `${lineFor(event)}\n`;
    if (event.kind === 'finished') this.#running.delete(event.node);
    // Thousands of nodes can end in a second.
    this.#timer ??= setTimeout(() => this.#draw(), REDRAW_MS);
  }

  end(): void {
    this.#running.clear();
    this.#draw();
  }

  #draw(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const running = oneLine(`running ${[...this.#running].join(', ')}`, (process.stderr.columns || 80) - 1);
    const status = this.#running.size > 0 ? style.dim(running) : '';
    process.stderr.write(this.#live ? CLEAR_LINE + this.#lines + status : this.#lines);
    this.#lines = '';
  }
}

function lineFor(event: Exclude<NodeEvent, { kind: 'started' }>): string {
  const line = (mark: string, note: string) =>
    `${mark} ${[event.node, oneLine(event.intent, 60), note].filter(Boolean).join('  ')}`;
  if (event.kind === 'repairing') return line(style.yellow('…'), style.yellow(`repair ${event.attempt}`));
  if (event.kind !== 'finished') return line(style.yellow('…'), style.yellow(`retry ${event.attempt}`));
  if (isFailure(event.status)) return line(style.red('✗'), style.red(event.status));
  if (event.status === 'SKIPPED') return line(style.dim('-'), style.dim(event.status));
  return line(
    style.green('✓'),
    style.dim(event.resumed ? 'resumed' : event.cached ? 'cached' : `${event.duration_ms} ms`),
  );
}
