import { hostname } from 'node:os';
import type { Digest } from '../../kernel/digest.ts';
import type { Project } from '../../kernel/project.ts';
import { publicKeyPath } from '../../kernel/receipts/keyring.ts';
import { signingKey } from '../../kernel/receipts/keys.ts';
import { requireLabel } from '../../tasks/label.ts';
import { Slots } from '../../util/slots.ts';
import { Blobs } from '../blobs.ts';
import { connect, settingsFor } from '../connect.ts';
import { load } from '../packages.ts';
import { ACTIVITY, QUEUES, queueName, type WorkerFacts } from '../protocol.ts';
import { runActivity } from './activity.ts';
import { Mirrors } from './mirrors.ts';

export interface WorkerOptions {
  cluster: string;
  /** How many agents run at once. */
  lanes: number;
  labels: string[];
  signal: AbortSignal;
  onReady(worker: WorkerFacts & { publicKey: string; keyFile: string }): void;
  onNotice(text: string): void;
  /** Clears away what a mirror no longer needs. */
  tidy(mirror: Project): Promise<void>;
}

/** Takes jobs until the signal aborts. Its lanes are then cut short, and their work goes back to the wave. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { cluster, lanes, signal, onNotice } = options;
  const labels = [...new Set(options.labels.map(requireLabel))];
  const { Runtime, DefaultLogger, NativeConnection, Worker } = load('@temporalio/worker');
  await (await connect(cluster)).connection.close();
  const blobs = await Blobs.open();
  const key = signingKey();
  const facts: WorkerFacts = { name: `${hostname()}:${process.pid}`, key: key.id, lanes, labels };
  const host = { facts, key, blobs, mirrors: new Mirrors(blobs, options.tidy), stopping: signal, onNotice };

  Runtime.install({
    logger: new DefaultLogger('ERROR'),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
    workerHeartbeatInterval: '2s',
    shutdownSignals: [],
  });
  const { options: address, namespace } = settingsFor(cluster);
  const connection = await NativeConnection.connect(address);
  const pollers = QUEUES.flatMap((queue) => {
    // One more than the lanes can ask for, so that the merge queue is not kept waiting.
    const slots = new Slots(queue === 'judge' ? lanes + 1 : lanes);
    return [undefined, ...labels].map((label) =>
      Worker.create({
        connection,
        namespace,
        taskQueue: queueName(queue, label),
        identity: JSON.stringify(facts),
        activities: { [ACTIVITY]: (request: Digest) => runActivity(request, host, slots) },
        maxConcurrentActivityTaskExecutions: slots.size,
        // A heartbeat carries progress out and cancellation in.
        maxHeartbeatThrottleInterval: '1s',
      }),
    );
  });
  const stopped = new Promise((resolve) => (signal.aborted ? resolve(0) : signal.addEventListener('abort', resolve)));
  const running = (await Promise.all(pollers)).map((poller) => poller.runUntil(stopped));
  options.onReady({ ...facts, publicKey: key.publicPem, keyFile: publicKeyPath(key) });
  await Promise.all(running);
  await connection.close();
}
