import { basename } from 'node:path';
import { type Door, doorTo } from '../../assay.ts';
import type { Pulse } from '../../fleet/views.ts';
import { Project } from '../../kernel/project.ts';
import { type RegisteredProject, registeredProjects } from '../../kernel/registry.ts';
import { AssayError } from '../../util/errors.ts';
import { type ErrorReply, failureOf } from '../failure.ts';
import { Planner, type Planning } from './planner.ts';
import { Upkeep, type UpkeepState } from './upkeep.ts';
import { type QueueState, ServedWaves } from './worker.ts';

export interface ProjectSummary extends Pulse, QueueState, UpkeepState {
  planning?: Planning;
  /** A wave stopped or was killed, and none has run since. */
  hasDeadWave: boolean;
}

/** One that cannot be read says why, and does not hide the others. */
export type ProjectEntry = RegisteredProject & { name: string } & (
    | { pulse: ProjectSummary; failure?: never }
    | { pulse?: never; failure: ErrorReply }
  );

export interface ProjectList {
  /** Where the page starts: the repository that the server was started in, if any. */
  home: string | null;
  projects: ProjectEntry[];
}

export interface OpenProject {
  project: Project;
  assay: Door;
  /** Where its wiring is looked for. */
  folder: string;
  upkeep: Upkeep;
  worker: ServedWaves;
  planner: Planner;
}

export interface Hooks {
  /** Stops the server, and the work that it started. */
  signal: AbortSignal;
  /** What a wave has to say to the person at the terminal. */
  onNotice?(text: string): void;
}

/** Every registered project, and those that the server was started on. Each is opened once. */
export class Projects {
  readonly #home: Project;
  readonly #own: Project[];
  readonly #hooks: Hooks;
  readonly #open = new Map<string, OpenProject>();

  constructor(home: { project: Project; folder: string }, runner: Project, hooks: Hooks) {
    this.#home = home.project;
    this.#own = [runner, home.project];
    this.#hooks = hooks;
    this.#keep(runner, runner.root);
    this.#keep(home.project, home.folder);
  }

  async get(id: string): Promise<OpenProject> {
    const known = this.#known().find((one) => one.id === id);
    if (!known) throw new AssayError('unknown-project', 'There is no such project on this machine.');
    return this.#enter(known);
  }

  async list(): Promise<ProjectList> {
    const entries = this.#known().map(async ({ id, root }): Promise<ProjectEntry> => {
      const names = { id, root, name: basename(root) || root };
      try {
        const open = await this.#enter({ id, root });
        open.upkeep.tend();
        return { ...names, pulse: await summaryOf(open) };
      } catch (error) {
        return { ...names, failure: failureOf(error) };
      }
    });
    const projects = await Promise.all(entries);
    return { home: this.#home.repository || projects.length === 1 ? this.#home.id : null, projects };
  }

  /** Works the queue of the repository that the server was started in. Started in none, it works every project's. */
  async work(): Promise<void> {
    for (const known of this.#home.repository ? [this.#home] : registeredProjects()) {
      // One that cannot be opened says why on the page.
      const open = await this.#enter(known).catch(() => undefined);
      open?.worker.start();
    }
  }

  #known(): RegisteredProject[] {
    const registered = registeredProjects();
    // A plain folder that the server merely started in is of no interest until something happens there.
    const own = this.#own.filter(({ repository, log }) => repository || registered.length === 0 || log.head().seq > 0);
    return [...new Map([...registered, ...own].map(({ id, root }) => [id, { id, root }])).values()];
  }

  async #enter({ id, root }: RegisteredProject): Promise<OpenProject> {
    const open = this.#open.get(id);
    if (open) return open;
    const project = await Project.open(root);
    if (project.id !== id) throw new AssayError('no-repository', `${root} is no longer the repository that it was.`);
    return this.#open.get(id) ?? this.#keep(project, root);
  }

  #keep(project: Project, folder: string): OpenProject {
    // No request waits for recovery, or fails with it.
    const assay = doorTo(project, { recovers: false, signal: this.#hooks.signal });
    const worker = new ServedWaves(assay, (text) => this.#hooks.onNotice?.(`${basename(project.root)}: ${text}`));
    const open = { project, assay, folder, worker, upkeep: new Upkeep(project, assay), planner: new Planner(assay) };
    this.#open.set(project.id, open);
    return open;
  }
}

async function summaryOf({ assay, upkeep, worker, planner }: OpenProject): Promise<ProjectSummary> {
  const [pulse, queue] = [await assay.internal.pulse(), await worker.state()];
  const hasDeadWave = !queue.workedBy && (queue.stop !== undefined || pulse.abandoned.length > 0);
  const logins = pulse.pauses.filter(({ cause }) => cause === 'login');
  const troubles = [hasDeadWave, upkeep.state.brokenChain, planner.state?.failure, ...logins].filter(Boolean);
  const needsPerson = pulse.needsPerson + troubles.length;
  return { ...pulse, ...queue, ...upkeep.state, planning: planner.state, hasDeadWave, needsPerson };
}
