import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';

export { SANDBOX_HOME, WORKDIR } from '../languages/shared/places.ts';

/** Empty at the start and thrown away at the end, like /tmp, unless a mount takes its place. */
/** The proxy, as a sandbox sees it. A plain request to this address goes to the grant's provider. */
export const PROXY_HOST = '127.0.0.77';
export const PROXY_PORT = 47613;
export const PROXY_URL = `http://${PROXY_HOST}:${PROXY_PORT}`;

/**
 * Mounts apply in order, so a later one may lie inside an earlier one. No link may lead to its target there.
 * HOME, the checkout, its git directory and Assay's own folders are hidden where they lie inside a source.
 */
export type Mount =
  /** With `isUsers`, other accounts may reach what is written there, so no file may become setuid or setgid. */
  | { access: 'read' | 'write'; source: string; target: string; isUsers?: boolean }
  /** Writes go to `layer`, a scratch folder, and never to `source`. Give the next sandbox the same layer to keep them. */
  | { access: 'copy-on-write'; source: string; target: string; layer: string }
  /** Covers a file or folder of an earlier mount with an empty, read-only one. */
  | { access: 'hidden'; target: string };

/** The folders of the user's own that a sandbox can write to. */
export function usersFolders({ mounts }: Grant): string[] {
  return mounts.flatMap((mount) => (mount.access === 'write' && mount.isUsers ? mount.source : []));
}

/** A model's API, reached through the proxy so that the credential stays outside. */
export interface Provider {
  /** A request's path is appended to this address. */
  upstream: string;
  /** The credential's headers, asked for on each request. */
  headers(): Record<string, string> | Promise<Record<string, string>>;
  /** Answers a request. Without it, each is sent on as it is. */
  exchange?(call: ProviderCall): Promise<ProviderReply>;
}

export interface ProviderCall {
  /** What follows `upstream`, less its query. */
  path: string;
  method: string;
  body: Readable;
  /** Aborts once the sandbox has hung up. */
  signal: AbortSignal;
  /** Sends it on, with the credential. Whoever has read `body` passes its bytes. */
  send(bytes?: Buffer): Promise<ProviderReply>;
}

export type ProviderReply = Readable & Pick<IncomingMessage, 'statusCode' | 'headers'>;

/** A sandbox holds only the placeholder. The proxy swaps in the value on requests to the host, and strips it from replies. */
export interface HostSecret {
  /** As in `Network.hosts`, which must allow it too. */
  host: string;
  /** Letters, digits and hyphens, which no encoding changes. No placeholder may hold another. */
  placeholder: string;
  /** One line. Wherever it stands in a reply it is replaced, so a short one would damage data. */
  value: string;
}

/** A host is `name`, `name:port` or `*.suffix`. */
export interface Network {
  /** Named by the user, and reached wherever they are, loopback and private addresses included. */
  hosts?: string[];
  /** Reached only at a public address. `*` is any host. */
  publicHosts?: string[];
  provider?: Provider;
  /** The proxy ends TLS to their hosts itself, so the grant also needs all that `trustProxy` gives. */
  secrets?: HostSecret[];
  /** The same holds for these. Each header goes with requests that only read, to addresses that start so. */
  logins?: { prefix: string; authorization: string }[];
  /** The certificates of the authorities that the proxy then checks those hosts against. */
  authorities?: string;
  onRefused?(host: string): void;
}

export interface Limits {
  /** Absent only where the caller keeps time itself. */
  seconds?: number;
  /** How long it may print nothing. */
  idleSeconds?: number;
  /** For all of its processes together. */
  memoryMb: number;
  /** What it may add to all the places where it can write, together. */
  diskMb: number;
  /** Standard output and error together. */
  outputBytes: number;
  processes: number;
}

export const DEFAULT_LIMITS = {
  seconds: 600,
  memoryMb: 4096,
  diskMb: 16_384,
  outputBytes: 64 * 2 ** 20,
  processes: 1024,
} satisfies Limits;

/** All that one sandbox gets, beside the system's own programs. */
export interface Grant {
  mounts: Mount[];
  cwd: string;
  /** Added to HOME and the few variables that toolchains need. In PATH, `$PATH` is the sandbox's own. Nothing is inherited. */
  env: Record<string, string>;
  /**
   * Names or paths of programs to bring in from outside the system's folders. The common toolchains always come.
   * A name such as `node@22` puts that version first on PATH, where a version manager has it.
   * A container has its image's tools instead, and takes only the files named by path.
   */
  programs?: string[];
  /** Without it there is only the sandbox's own loopback. */
  network?: Network;
  limits: Limits;
  /** Under bubblewrap, the command is process 1: it must reap orphans, and nothing inside can signal it. */
  asInit?: boolean;
  /** The id of a loopback that it shares with other sandboxes, in place of its own. */
  loopback?: string;
  /** It writes only to /tmp. In a container it runs as a user of its own, since servers refuse to run as root. */
  isServer?: boolean;
}
