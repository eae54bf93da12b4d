// A worker has no clone. For each project it keeps a mirror: a repository with no refs and no checkout, which holds
// the objects that it was sent. It is a project like any other, with its own caches and its own record of trust.
import { join } from 'node:path';
import { homePath } from '../../kernel/home.ts';
import { Project, requireRepository } from '../../kernel/project.ts';
import { remembered } from '../../util/collections.ts';
import { AssayError } from '../../util/errors.ts';
import { writeAtomically } from '../../util/files.ts';
import { withLock } from '../../util/locks.ts';
import { Recent } from '../../util/recent.ts';
import { Slots } from '../../util/slots.ts';
import { DAY_MS } from '../../util/timers.ts';
import type { Blobs } from '../blobs.ts';
import { emptyRepository, unpackAll } from '../parcels.ts';
import type { ProjectFacts, Request } from '../protocol.ts';

export class Mirrors {
  readonly #open = new Recent<Project>(64);
  readonly #settings = new Map<string, string>();
  readonly #turns = new Map<string, Slots>();
  readonly #tidied = new Map<string, number>();

  constructor(
    private readonly blobs: Blobs,
    private readonly tidy: (mirror: Project) => Promise<void>,
  ) {}

  /** With all that the request names. */
  async filledFor({ project: facts, parcels, files }: Request): Promise<Project> {
    // The user's git settings may change, and change back.
    if (this.#settings.get(facts.id) !== JSON.stringify(facts)) this.#open.forget(facts.id);
    this.#settings.set(facts.id, JSON.stringify(facts));
    const mirror = await this.#open.get(facts.id, () => openMirror(facts));
    // In turn, so that jobs which start together fetch their base once.
    await remembered(this.#turns, facts.id, () => new Slots(1)).use(async () => {
      for (const parcel of parcels) await unpackAll(requireRepository(mirror), this.blobs, parcel);
      if (Date.now() - (this.#tidied.get(facts.id) ?? 0) < DAY_MS) return;
      this.#tidied.set(facts.id, Date.now());
      await this.tidy(mirror);
    });
    await this.blobs.receive(mirror.store, files);
    return mirror;
  }
}

async function openMirror({ id, hash, ignoreRules, autocrlf = 'false' }: ProjectFacts): Promise<Project> {
  if (!/^[0-9a-f]{16}$/.test(id)) throw new AssayError('bad-request', 'The request does not name a project.');
  const root = homePath('state', 'mirrors', id);
  await withLock(`${root}.lock`, async () => {
    const repository = await emptyRepository(root, hash);
    await repository.git(['config', 'core.excludesFile', '/dev/null']);
    await repository.git(['config', '--', 'core.autocrlf', autocrlf]);
    writeAtomically(join(repository.gitDir, 'info/exclude'), ignoreRules);
    // `[setup] copy` takes only files that git ignores.
    writeAtomically(join(root, '.gitignore'), '*\n');
  });
  return Project.open(root);
}
