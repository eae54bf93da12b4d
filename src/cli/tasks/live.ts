import { stripVTControlCharacters } from 'node:util';
import type { Usage } from '../../agents/agent.ts';
import type { WaveProgress } from '../../fleet/wave/progress.ts';
import { describeReturn } from '../../tasks/task.ts';
import { remembered } from '../../util/collections.ts';
import { duration, short } from '../ui/format.ts';
import { oneLine, errorStyle as style } from '../ui/style.ts';
import { coloured, cost, describeEnding, describePause, describePull } from './words.ts';

const REDRAW_MS = 200;

/** The steps that take a while, and so get a line where nothing can be redrawn. */
const SLOW_STEPS: Record<string, string> = {
  setup: 'installing dependencies',
  seed: 'filling the services',
  spec: 'an agent is writing the tests',
  checks: 'running the checks',
  exam: "running the examiner's tests",
  survivors: 'an agent is adding tests for the faults that none caught',
  review: 'an agent is reviewing the change',
};

interface Row {
  started: number;
  step: string;
  action: string;
  usage?: Usage;
}

/** A wave's progress, on standard error. A terminal gets a line for each lane that is redrawn; a pipe gets plain lines. */
export class LiveView {
  readonly #out = process.stderr;
  readonly #rows = new Map<string, Row>();
  readonly #timer: NodeJS.Timeout | undefined;
  #drawn = 0;

  constructor() {
    if (this.#out.isTTY && process.env.TERM !== 'dumb')
      this.#timer = setInterval(() => this.#redraw(), REDRAW_MS).unref();
  }

  show(progress: WaveProgress): void {
    if (progress.kind === 'notice') this.#redraw(oneLine(progress.text, 500));
    else if (progress.kind === 'logged') this.#logged(progress.event);
    else if (progress.kind === 'step') this.#step(progress.task, progress.step);
    else if (progress.event.kind === 'usage') this.#row(progress.task).usage = progress.event.usage;
    else if (progress.event.text.trim()) {
      this.#row(progress.task).action = progress.event.text;
      if ('isNotice' in progress.event)
        this.#redraw(`${progress.task}   ${style.yellow(oneLine(progress.event.text, 500))}`);
      else if (!this.#timer && progress.event.kind === 'action')
        this.#redraw(`${progress.task}   ${oneLine(progress.event.text)}`);
    }
  }

  close(): void {
    clearInterval(this.#timer);
    this.#rows.clear();
    this.#redraw();
  }

  #step(task: string, step: string): void {
    Object.assign(this.#row(task), { step, action: '' });
    if (!this.#timer && SLOW_STEPS[step]) this.#redraw(`${task}   ${SLOW_STEPS[step]}`);
  }

  #logged(event: Extract<WaveProgress, { kind: 'logged' }>['event']): void {
    if (event.type === 'agent.paused') this.#redraw(style.yellow(describePause(event)));
    if (!('task' in event)) return;
    if (event.type === 'task.started')
      this.#redraw(`${style.bold(event.task)} attempt ${event.attempt}, with ${oneLine(event.agent)}`);
    if (event.type === 'task.examined') {
      const outcome = event.exam ? 'ready' : `rejected; \`assay task show ${event.task}\` says why`;
      this.#redraw(`${style.bold(event.task)} exam by ${oneLine(event.agent)}: ${outcome}`);
    }
    if (event.type === 'task.lane-ended' && ['stalled', 'over-budget'].includes(event.ending.kind))
      this.#redraw(`${event.task}   ${describeEnding(event.ending)}`);
    const ending = describeEnd(event);
    if (!ending) return;
    this.#rows.delete(event.task);
    this.#redraw(`${style.bold(event.task)} ${ending}`);
  }

  #row(task: string): Row {
    return remembered(this.#rows, task, () => ({ started: Date.now(), step: '', action: '' }));
  }

  /** Prints a lasting line above the lanes' own. */
  #redraw(line?: string): void {
    const lanes = this.#timer
      ? [...this.#rows].slice(0, Math.max(1, (this.#out.rows || 24) - 2)).map(([task, row]) => this.#render(task, row))
      : [];
    const erase = this.#drawn > 0 ? `\x1b[${this.#drawn}A\x1b[J` : '';
    // Wrapping is off meanwhile, so that wide characters cannot make a lane take two rows.
    const block = lanes.length > 0 ? `\x1b[?7l${lanes.join('\n')}\n\x1b[?7h` : '';
    this.#out.write(erase + (line === undefined ? '' : `${line}\n`) + block);
    this.#drawn = lanes.length;
  }

  #render(task: string, { started, step, action, usage }: Row): string {
    const head = `  ${style.bold(task)}  ${style.cyan(step.padEnd(9))} ${duration(Date.now() - started).padStart(7)}  ${usage ? `${cost(usage)}  ` : ''}`;
    return (
      head +
      style.dim(oneLine(action, Math.max(0, (this.#out.columns || 80) - stripVTControlCharacters(head).length - 1)))
    );
  }
}

/** Words for an event after which nothing is at work on the task. */
function describeEnd(event: Extract<WaveProgress, { kind: 'logged' }>['event']): string | undefined {
  const state = (name: string, detail: string) => `${coloured(name, style)}${detail && `: ${oneLine(detail, 300)}`}`;
  switch (event.type) {
    case 'task.judged':
      return state(event.outcome, event.codes.join(', '));
    case 'task.asked':
      return state('needs-answer', '');
    case 'task.landed':
      return `${coloured('landed', style)} as ${short(event.commit)}${event.why ? `. ${oneLine(event.why, 300)}` : ''}`;
    case 'task.pull-changed':
      return `pull request ${describePull(event)}. ${oneLine(event.why, 300)}`;
    case 'task.amended':
      return event.reviews && state('amended', 'by a review of its pull request');
    case 'task.returned':
      return state('sent back', describeReturn(event));
    case 'task.reopened':
      return state('sent back', 'A check fails in the merge queue, so it is judged again, in full.');
    case 'task.errored':
      return state('error', event.why);
    case 'task.found':
      return state('landed', event.why ?? '');
    case 'task.removed':
      return state(event.by ? 'reverted' : 'failed', event.why);
    case 'task.failed':
      return state('failed', event.why);
    case 'task.released':
      return state('stopped', event.why);
    case 'task.blocked':
      return state('waits', event.why);
    default:
      return undefined;
  }
}
