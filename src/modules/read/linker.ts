import type { Store } from '../../kernel/store.ts';
import { remembered } from '../../util/collections.ts';
import { ignoring } from '../../util/errors.ts';
import type { WiredNode } from '../formats/wiring.ts';
import type { Linked } from './identity.ts';
import { calleesOf, link } from './links.ts';
import { type ModuleReading, type ModuleSnapshot, storeSnapshot } from './snapshot.ts';

/** Stores and links the modules of one tree. Nothing comes from the ledger. */
export class Linker {
  readonly #readings = new Map<string, Promise<ModuleReading>>();
  readonly #linked = new Map<string, Promise<Linked | undefined>>();

  constructor(
    private readonly store: Store,
    private readonly nodes: WiredNode[],
    private readonly reader: (node: WiredNode) => Promise<ModuleReading>,
  ) {}

  read(name: string): Promise<ModuleReading> | undefined {
    const node = this.nodes.find((one) => one.name === name);
    return node && remembered(this.#readings, name, () => this.reader(node));
  }

  /** Throws where a callee has no implementation that can be read. */
  async link(name: string, snapshot: ModuleSnapshot): Promise<Linked> {
    const edges = this.nodes.find((one) => one.name === name)?.calls;
    const callees = await this.all(calleesOf(edges));
    return link(this.store, storeSnapshot(this.store, snapshot), edges, (callee) => callees.get(callee));
  }

  async all(names: string[]): Promise<Map<string, Linked | undefined>> {
    const found = new Map<string, Linked | undefined>();
    for (const name of names) found.set(name, await remembered(this.#linked, name, () => this.#find(name)));
    return found;
  }

  async #find(name: string): Promise<Linked | undefined> {
    const reading = await this.read(name);
    return !reading || 'faults' in reading || reading.unbuilt
      ? undefined
      : this.link(name, reading).catch(ignoring('no-callee'));
  }
}
