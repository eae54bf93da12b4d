import type { Digest } from '../kernel/digest.ts';
import type { CommitId, TreeId } from '../kernel/git/repository.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import type { Stored } from '../kernel/store.ts';
import { matchGlobs } from '../util/globs.ts';
import { Recent } from '../util/recent.ts';
import { Slots } from '../util/slots.ts';
import type { Blobs } from './blobs.ts';
import { type Parcel, sendParcel } from './parcels.ts';

/** A new worker fetches each parcel of a chain in turn. */
const LONGEST_CHAIN = 50;
/** A compiled language reuses the build of a recent ancestor, which a worker can tell only from the commits between. */
const MOST_COMMITS = 100;

interface SentBase {
  commit: CommitId;
  tree: TreeId;
  parcel: Stored<Parcel>;
}

/** The first base went whole, and each later one as its difference from an earlier one. */
interface Chain {
  first: SentBase;
  last: SentBase;
  length: number;
  /** What the policy did without, and so was not sent. */
  absent: string[];
}

/** Puts a wave's content among the blobs, and remembers what is there, also from one wave to the next. */
export class Sender {
  readonly #turn = new Slots(1);
  #bases = new Recent<Stored<Parcel>>(64);
  #files = new Recent<Digest>(4096);

  constructor(
    private readonly project: Project,
    private readonly blobs: Blobs,
  ) {}

  base(commit: CommitId, absent: string[]): Promise<Stored<Parcel>> {
    return this.#bases.get(JSON.stringify([commit, absent]), () => this.#turn.use(() => this.#extend(commit, absent)));
  }

  /** Nothing, where they are all the base's own tree. */
  async trees(all: TreeId[], known: TreeId): Promise<Stored<Parcel>[]> {
    const trees = [...new Set(all)].filter((tree) => tree !== known);
    return trees.length > 0 ? [await sendParcel(requireRepository(this.project), this.blobs, { trees, known })] : [];
  }

  files(document: unknown): Promise<Digest[]> {
    const { store } = this.project;
    return this.blobs.send(store, document, (one) => this.#files.get(one, () => this.blobs.put(store.get(one))));
  }

  /** For when a blob is gone or altered: everything is sent afresh. */
  forget(): void {
    [this.#bases, this.#files] = [new Recent(64), new Recent(4096)];
    this.project.memo.set(this.#key, null);
  }

  async #extend(commit: CommitId, absent: string[]): Promise<Stored<Parcel>> {
    const repository = requireRepository(this.project);
    const chain = await this.#chainWithout(absent);
    if (chain?.last.commit === commit) return chain.last.parcel;
    const isLong = chain && chain.length >= LONGEST_CHAIN;
    const from = isLong ? chain.first : chain?.last;
    const descends = from && (await repository.isAncestor(from.commit, commit));
    const since = descends && (await repository.git(['rev-list', `-${MOST_COMMITS}`, commit, `^${from.commit}`])).text;
    const tree = await repository.treeOf(commit);
    const parcel = await sendParcel(repository, this.blobs, {
      trees: [tree],
      known: from?.tree,
      after: from?.parcel,
      commits: since ? (since.split('\n') as CommitId[]) : [commit],
      shallow: descends ? undefined : commit,
      isAbsent: matchGlobs(absent),
    });
    const last = { commit, tree, parcel };
    const length = isLong ? 2 : (chain?.length ?? 0) + 1;
    this.project.memo.set(this.#key, { first: chain?.first ?? last, last, length, absent } satisfies Chain);
    return parcel;
  }

  async #chainWithout(absent: string[]): Promise<Chain | undefined> {
    const chain = this.project.memo.get<Chain | null>(this.#key);
    if (!chain || String(chain.absent) !== String(absent)) return undefined;
    // Once history is rewritten, git may have thrown them away.
    const ends = [chain.first, chain.last].map(({ commit }) => requireRepository(this.project).findCommit(commit));
    return (await Promise.all(ends)).every(Boolean) ? chain : undefined;
  }

  get #key() {
    return { sentTo: this.blobs.address };
  }
}
