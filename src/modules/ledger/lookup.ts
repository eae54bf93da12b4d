import { type Digest, digestOf } from '../../kernel/digest.ts';
import type { Envelope } from '../../kernel/receipts/envelope.ts';
import type { Stored } from '../../kernel/store.ts';
import { AssayError } from '../../util/errors.ts';
import { type CoveredFile, filesOf, readModules } from '../inspect.ts';
import type { Artifact, Contract, ModulePair } from '../read/identity.ts';
import type { Workspace } from '../workspace.ts';
import { type LedgerLine, lineOf } from './history.ts';
import { Ledger, type LedgerEntry } from './ledger.ts';

type Meaning =
  | { kind: 'contract' | 'artifact' | 'heldout-set' | 'verdict' | 'image' }
  | ({ kind: 'file' } & Omit<CoveredFile, 'digest'>)
  | { kind: 'receipt'; envelope?: Envelope };

/** One thing that a digest is to one module. `current`: the module's folder has it now. */
export type DigestMatch = Meaning & { digest: Digest; name: string; current: boolean; ledger: LedgerLine[] };

export interface Lookup {
  matches: DigestMatch[];
  /** Objects in the store that are no module's here: a task's, a pipeline's or another workspace's. */
  others: Digest[];
}

/** Splits `a-1f3c` into the kind that its letter names and its digits. */
export function parsePrefix(text: string): { kind?: 'contract' | 'artifact'; digits: string } {
  const [, letter, digits] = /^(?:([ac])-|sha256:)?([0-9a-f]{4,64})$/.exec(text.trim().toLowerCase()) ?? [];
  if (digits) return { digits, kind: letter === 'a' ? 'artifact' : letter === 'c' ? 'contract' : undefined };
  throw new AssayError('bad-digest', `"${text}" is not the start of a digest.`, {
    hint: 'Give at least four hex digits, with or without a- or c- before them.',
  });
}

export async function lookup(workspace: Workspace, prefix: string): Promise<Lookup> {
  const { kind, digits } = parsePrefix(prefix);
  const { store } = workspace.project;
  const ledger = new Ledger(workspace);
  const live = ledger.allLive();
  const matches = new Map<string, DigestMatch>();
  const consider = (name: string, named: [Digest, Meaning][], entry?: LedgerEntry) => {
    for (const [digest, meaning] of named) {
      if (!digest.startsWith(digits) || (kind && kind !== meaning.kind)) continue;
      const key = digestOf([name, digest, meaning]);
      const envelope = meaning.kind === 'receipt' ? { envelope: store.getJson(digest as Stored<Envelope>) } : {};
      const match = matches.get(key) ?? { ...meaning, ...envelope, digest, name, current: false, ledger: [] };
      if (entry) match.ledger.push(lineOf(workspace, entry, live.get(name)));
      else match.current = true;
      matches.set(key, match);
    }
  };
  for (const entry of ledger.entries()) {
    const inPair = digestsIn(entry, store.getJson(entry.contract), store.getJson(entry.artifact));
    consider(entry.name, [...inPair, ...digestsOf(entry)], entry);
  }
  for await (const [{ name }, reading] of readModules(workspace)) {
    if ('ids' in reading) consider(name, digestsIn(reading.ids, reading.contract, reading.artifact));
  }
  const known = new Set([...matches.values()].map(({ digest }) => digest));
  const others = kind ? [] : store.digests().filter((digest) => digest.startsWith(digits) && !known.has(digest));
  if (matches.size + others.length > 0) return { matches: [...matches.values()], others };
  throw new AssayError('unknown-digest', `Nothing here has a digest that starts with ${prefix}.`, { exitCode: 1 });
}

function digestsIn(ids: ModulePair, contract: Contract, artifact: Artifact): [Digest, Meaning][] {
  const named = (['contract', 'artifact'] as const).map((kind): [Digest, Meaning] => [ids[kind], { kind }]);
  for (const { digest, ...file } of filesOf(contract, artifact)) named.push([digest, { kind: 'file', ...file }]);
  if (Object.keys(contract.heldout).length > 0) named.push([digestOf(contract.heldout), { kind: 'heldout-set' }]);
  return named;
}

function digestsOf({ verdict, receipt, runtime }: LedgerEntry): [Digest, Meaning][] {
  const named: [Digest, Meaning][] = [[verdict, { kind: 'verdict' }]];
  if (receipt) named.push([receipt, { kind: 'receipt' }]);
  if ('image' in runtime) named.push([runtime.image.replace('sha256:', '') as Digest, { kind: 'image' }]);
  return named;
}
