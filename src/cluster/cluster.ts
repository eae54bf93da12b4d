import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { JudgeHooks } from '../judge/verdict.ts';
import type { Project } from '../kernel/project.ts';
import type { Site } from '../tasks/site.ts';
import { Blobs } from './blobs.ts';
import { Calls } from './calls.ts';
import { briefly, causeOf, connect } from './connect.ts';
import { Lanes } from './lanes.ts';
import { Questions } from './questions.ts';
import { type RemoteSettings, Requests } from './requests.ts';
import { noWorkerWith, Roster } from './roster.ts';
import { showWorkers } from './shown.ts';

const ROSTER_MS = 2000;

/** A wave's way to its workers. */
export class Cluster {
  readonly lanes: Lanes;
  readonly #questions: Questions;
  readonly #roster: Roster;
  readonly #closing = new AbortController();
  readonly #said = new Set<string>();
  #watching: Promise<void> | undefined;

  private constructor(
    private readonly project: Project,
    private readonly address: string,
    private readonly client: Client,
    blobs: Blobs,
    private readonly onNotice: (text: string) => void,
  ) {
    this.#roster = new Roster(client);
    const requests = new Requests(
      project,
      blobs,
      new Calls(client, blobs, this.#roster, (text) => this.#sayOnce(text)),
    );
    this.lanes = new Lanes(project, requests);
    this.#questions = new Questions(project, requests, this.#closing.signal);
  }

  static async open(project: Project, address: string, onNotice: (text: string) => void): Promise<Cluster> {
    const client = await connect(address);
    const blobs = await Blobs.open().catch(async (error) => {
      await client.connection.close();
      throw error;
    });
    const cluster = new Cluster(project, address, client, blobs, onNotice);
    await cluster.#look();
    cluster.#watching = cluster.#watch();
    return cluster;
  }

  site(terms: RemoteSettings, hooks: JudgeHooks): Site {
    const [questions, lanes] = [this.#questions, this.lanes];
    return {
      ...hooks,
      // Each worker has its own agents and credentials, and declines a job that it lacks them for.
      requireAgent() {},
      ask(kind, question, agents = []) {
        return questions.ask({ kind, question, agents }, terms, { signal: this.signal, onStep: this.onStep });
      },
      work(base, assignment, laneHooks) {
        return lanes.work(base, assignment, terms, { ...laneHooks, onStep: this.onStep });
      },
    };
  }

  /** How many lanes the workers with this label have. With no label, all workers count. */
  lanesFor(label?: string): number {
    const lanes = this.#roster.lanesFor(label);
    if (lanes === 0 && label !== undefined) this.#sayOnce(noWorkerWith(label));
    return lanes;
  }

  async close(): Promise<void> {
    this.#closing.abort(new Error('The wave ended.'));
    await Promise.all([this.#watching, this.#questions.settled()]);
    showWorkers(this.project, undefined);
    await this.client.connection.close();
  }

  async #watch(): Promise<void> {
    const { signal } = this.#closing;
    while (await sleep(ROSTER_MS, true, { signal }).catch(() => false)) await this.#look();
  }

  async #look(): Promise<void> {
    const names = () => this.#roster.workers.map(({ name }) => name);
    const before = names();
    try {
      await briefly(this.client, this.#closing.signal, () => this.#roster.refresh());
    } catch (error) {
      if (!this.#closing.signal.aborted)
        this.#sayOnce(`Temporal does not answer, so the wave waits: ${causeOf(error)}`);
      return;
    }
    const { workers } = this.#roster;
    showWorkers(this.project, workers);
    for (const name of before) if (!names().includes(name)) this.onNotice(`Worker ${name} is gone.`);
    for (const { name, lanes } of workers.filter(({ name }) => !before.includes(name))) {
      this.onNotice(`Worker ${name} is alive, with ${lanes} ${lanes === 1 ? 'lane' : 'lanes'}.`);
      this.#said.clear();
    }
    if (workers.length === 0)
      this.#sayOnce(
        `No worker is alive, so the wave waits. Start one with \`assay worker --cluster ${this.address}\`.`,
      );
  }

  #sayOnce(text: string): void {
    if (!this.#said.has(text)) this.onNotice(text);
    this.#said.add(text);
  }
}
