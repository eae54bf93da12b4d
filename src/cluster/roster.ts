import type { Client } from '@temporalio/client';
import * as z from 'zod/mini';
import { sum } from '../util/collections.ts';
import { parseJson } from '../util/json.ts';
import { queueName, type WorkerFacts } from './protocol.ts';

/** A worker tells Temporal every few seconds that it is alive. */
const SILENCE_MS = 20_000;
const RUNNING = 1;

const factsSchema = z.object({ name: z.string(), key: z.string(), lanes: z.int(), labels: z.array(z.string()) });

export function workerNamed(identity: string | null | undefined): WorkerFacts | undefined {
  return factsSchema.safeParse(parseJson(identity ?? '')).data;
}

export function noWorkerWith(label: string): string {
  return `Tasks wait for a worker with the label ${label}. Start one with \`--labels ${label}\`.`;
}

/** The workers that are alive, as Temporal knows them. */
export class Roster {
  workers: WorkerFacts[] = [];
  /** Each one's last heartbeat by its own clock, and by this machine's, which may not agree. */
  #beats = new Map<string, { its: number; ours: number }>();

  constructor(private readonly client: Client) {}

  having(label: string | undefined): WorkerFacts[] {
    return this.workers.filter(({ labels }) => label === undefined || labels.includes(label));
  }

  lanesFor(label: string | undefined): number {
    return sum(this.having(label).map(({ lanes }) => lanes));
  }

  async refresh(): Promise<void> {
    const before = this.#beats;
    const beats: typeof before = new Map();
    const alive = new Map<string, WorkerFacts>();
    for await (const { workerInstanceKey, workerIdentity, heartbeatTime, status } of this.#heartbeats()) {
      const [id, its] = [String(workerInstanceKey), Number(heartbeatTime?.seconds) * 1000];
      const last = before.get(id) ?? { its, ours: Math.min(its, Date.now()) };
      const ours = last.its === its ? last.ours : Date.now();
      beats.set(id, { its, ours });
      const worker = status === RUNNING && Date.now() - ours < SILENCE_MS && workerNamed(workerIdentity);
      if (worker) alive.set(worker.name, worker);
    }
    this.#beats = beats;
    this.workers = [...alive.values()].sort((a, b) => a.name.localeCompare(b.name));
  }

  async *#heartbeats() {
    const ask = { namespace: this.client.options.namespace, query: `TaskQueue = '${queueName('lanes')}'` };
    let nextPageToken: Uint8Array | undefined;
    do {
      const page = await this.client.workflowService.listWorkers({ ...ask, nextPageToken });
      yield* page.workersInfo.flatMap(({ workerHeartbeat }) => workerHeartbeat ?? []);
      nextPageToken = page.nextPageToken;
    } while (nextPageToken?.length);
  }
}
