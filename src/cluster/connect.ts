import type { Client } from '@temporalio/client';
import { AssayError, messageOf } from '../util/errors.ts';
import { load } from './packages.ts';

const ANSWER_MS = 15_000;

/** The namespace, TLS and API key come from Temporal's own TEMPORAL_* variables and settings file. */
export function settingsFor(address: string) {
  const { loadClientConnectConfig } = load('@temporalio/envconfig');
  try {
    const { connectionOptions, namespace = 'default' } = loadClientConnectConfig();
    return { options: { ...connectionOptions, address }, namespace };
  } catch (cause) {
    throw new AssayError('no-cluster', `Temporal's settings cannot be read: ${messageOf(cause)}`, { cause });
  }
}

/** Rejects unless the server answers, and can do all that Assay asks of it. */
export async function connect(address: string): Promise<Client> {
  const { Client, Connection } = load('@temporalio/client');
  const { options, namespace } = settingsFor(address);
  const fail = (what: string, hint: string, cause?: unknown) =>
    new AssayError('no-cluster', `Temporal at ${address} ${what}`, { hint, cause });
  // The SDK's own retries cannot be aborted, so the callers make theirs.
  const connection = await Connection.connect({ ...options, interceptors: [] }).catch((cause) => {
    const hint = 'Start it, or check the address and the TEMPORAL_* variables.';
    throw fail(`does not answer: ${causeOf(cause)}`, hint, cause);
  });
  try {
    const { namespaceInfo } = await connection.workflowService.describeNamespace({ namespace }).catch((cause) => {
      const hint = 'Check TEMPORAL_NAMESPACE and TEMPORAL_API_KEY.';
      throw fail(`does not open the namespace "${namespace}": ${causeOf(cause)}`, hint, cause);
    });
    const { standaloneActivities, workerHeartbeats } = namespaceInfo?.capabilities ?? {};
    if (standaloneActivities && workerHeartbeats) return new Client({ connection, namespace });
    throw fail('lacks standalone activities or worker heartbeats.', 'Use server 1.31 or newer, with both turned on.');
  } catch (error) {
    await connection.close();
    throw error;
  }
}

export function causeOf(error: unknown): string {
  return error instanceof Error && error.cause ? causeOf(error.cause) : messageOf(error);
}

/**
 * For a request that is answered at once, unless the server has frozen or been cut off.
 * The SDK keeps every request for as long as its signal lives, so each gets a signal of its own.
 */
export async function briefly<T>({ connection }: Client, signal: AbortSignal, request: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  const own = new AbortController();
  const abort = () => own.abort();
  signal.addEventListener('abort', abort);
  return connection
    .withAbortSignal(own.signal, () => connection.withDeadline(Date.now() + ANSWER_MS, request))
    .finally(() => signal.removeEventListener('abort', abort));
}
