import { basename } from 'node:path';
import { type Door, doorTo } from '../../assay.ts';
import type { Pulse } from '../../fleet/views.ts';
import { Project } from '../../kernel/project.ts';
import { type RegisteredProject, registeredProjects } from '../../kernel/registry.ts';
import { AssayError } from '../../util/errors.ts';
import { type ErrorReply, failureOf } from '../failure.ts';

export interface ProjectSummary extends Pulse {
  /** Why work that the server started in the background stopped. */
  trouble?: ErrorReply;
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
  background: BackgroundWork;
}

/** Every registered project, and those that the server was started on. Each is opened once. */
export class Projects {
  readonly #home: Project;
  readonly #own: Project[];
  readonly #signal: AbortSignal;
  readonly #open = new Map<string, OpenProject>();

  constructor(home: { project: Project; folder: string }, runner: Project, signal: AbortSignal) {
    this.#home = home.project;
    this.#own = [runner, home.project];
    this.#signal = signal;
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
        const { assay, background } = await this.#enter({ id, root });
        background.recover();
        return { ...names, pulse: { ...(await assay.internal.pulse()), trouble: await background.trouble() } };
      } catch (error) {
        return { ...names, failure: failureOf(error) };
      }
    });
    const projects = await Promise.all(entries);
    return { home: this.#home.repository || projects.length === 1 ? this.#home.id : null, projects };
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
    const assay = doorTo(project, { recovers: false, signal: this.#signal });
    const open = { project, assay, folder, background: new BackgroundWork(assay) };
    this.#open.set(project.id, open);
    return open;
  }
}

const RECOVER_EVERY_MS = 3000;

/** What the server does for a project that no request should wait for. */
class BackgroundWork {
  #nextRecovery = 0;
  #unrecovered: ErrorReply | undefined;
  #unlanded: { task: string; failure: ErrorReply } | undefined;

  constructor(private readonly assay: Door) {}

  /** It lasts only as long as its cause. */
  async trouble(): Promise<ErrorReply | undefined> {
    const waits = this.#unlanded && (await this.assay.tasks.show(this.#unlanded.task)).state === 'admitted';
    return waits ? this.#unlanded?.failure : this.#unrecovered;
  }

  /** Puts away what a dead wave left, so that the page shows no lane that is not there. */
  async recover(): Promise<void> {
    if (Date.now() < this.#nextRecovery) return;
    this.#nextRecovery = Infinity;
    this.#unrecovered = await this.assay.internal.recover().then(() => undefined, failureOf);
    this.#nextRecovery = Date.now() + RECOVER_EVERY_MS;
  }

  /** Takes an admitted task through the merge queue. With a lane, it first judges work that was handed in. */
  async land(task: string, { lanes = 0 } = {}): Promise<void> {
    const failure = await this.assay.waves.run({ only: [task], lanes }).then(({ stop }) => {
      const [reason] = stop?.cause === 'error' ? stop.reasons : [];
      return reason && { error: reason.message, code: reason.code, hint: reason.detail };
    }, failureOf);
    if (!failure) return;
    this.#unlanded = { task, failure: { ...failure, error: `Task ${task} could not land. ${failure.error}` } };
  }
}
