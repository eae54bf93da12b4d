import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Duplex, type Readable, type Writable } from 'node:stream';
import { assetPath } from '../../util/assets.ts';
import { EgressProxy } from '../egress/proxy.ts';
import { type Network, PROXY_HOST, PROXY_PORT } from '../grant.ts';
import { type Engine, started } from './engine.ts';
import { KEEPER_USER, type Keeper } from './keeper.ts';

const CHOOSE_RUNTIME = `
command -v node >/dev/null && NODE_OPTIONS= exec node -e "$1" "$3" "$4"
command -v python3 >/dev/null && exec python3 -I -c "$2" "$3" "$4"
echo 'the image needs node or python3, to carry connections to the proxy' >&2`;

/**
 * Gives a container that has no network its proxy. On macOS no socket can be shared with one, so a small program in
 * it listens, and its connections travel over the engine's own streams as lines: `open ID`, `data ID BASE64`, `end ID`.
 */
export async function startRelay(engine: Engine, keeper: Keeper, network: Network): Promise<void> {
  const scripts = ['relay.cjs', 'relay.py'].map((name) => readFileSync(assetPath(name), 'utf8'));
  const command = ['/bin/sh', '-c', CHOOSE_RUNTIME, 'sh', ...scripts, PROXY_HOST, `${PROXY_PORT}`];
  const relay = keeper.exec(command, KEEPER_USER);
  await started(engine, relay);
  const proxy = new EgressProxy(network);
  relay.stderr.resume();
  const close = () => proxy.close();
  keeper.gone.then(close);
  carry(relay.stdout, relay.stdin, proxy).then(close, close);
}

async function carry(input: Readable, output: Writable, proxy: EgressProxy): Promise<void> {
  const connections = new Map<string, Connection>();
  for await (const line of createInterface({ input })) {
    const [kind, id = '', data = ''] = line.split(' ');
    if (kind === 'open') {
      const connection = new Connection(id, output).on('close', () => connections.delete(id));
      connections.set(id, connection);
      proxy.accept(connection);
    } else if (kind === 'data') await connections.get(id)?.receive(Buffer.from(data, 'base64'));
    else connections.get(id)?.destroy();
  }
}

class Connection extends Duplex {
  readonly #id: string;
  readonly #output: Writable;
  #wantsMore = () => {};

  constructor(id: string, output: Writable) {
    super();
    this.#id = id;
    this.#output = output;
  }

  /** Settles when there is room for more, so that a fast sender cannot fill this process's memory. */
  receive(bytes: Buffer): Promise<void> {
    return new Promise((resolve) => {
      this.#wantsMore = resolve;
      if (this.destroyed || this.push(bytes)) resolve();
    });
  }

  override _read(): void {
    this.#wantsMore();
  }

  override _write(bytes: Buffer, _: string, done: (error?: Error | null) => void): void {
    this.#output.write(`data ${this.#id} ${bytes.toString('base64')}\n`, done);
  }

  override _final(done: (error?: Error | null) => void): void {
    this.#output.write(`end ${this.#id}\n`, done);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#output.write(`end ${this.#id}\n`);
    this.#wantsMore();
    done(error);
  }
}
