// What an agent did on its way, as opposed to what it left. It can send work to a person, and never admits any.
import type { Repository, TreeId } from '../../kernel/git/repository.ts';
import { listTree } from '../../kernel/git/trees.ts';
import { requireRepository } from '../../kernel/project.ts';
import { maskSecrets } from '../../rules/gates/secrets.ts';
import type { AgentEvent, Sighting } from '../agent.ts';
import type { Assignment, LaneContext } from '../assignment.ts';
import type { LaneFolder } from '../lane/folder.ts';
import { findHunt, type Search, searchesIn } from './hunt.ts';
import { LOOP_REPEATS, watchForLoop } from './loop.ts';
import { findPutBack, watchForms } from './put-back.ts';
import { findToolEdits } from './tools.ts';

export const LOOPED = `The agent was stopped: it ran the same failing command ${LOOP_REPEATS} times, and changed nothing.`;

const MAX_SIGHTINGS = 8;
const MAX_SUMMARY = 300;
const MAX_DETAIL = 2000;

/** Call once the lane is filled, and `close` once the agent is dead. */
export async function followLane(assignment: Assignment, folder: LaneFolder, context: LaneContext) {
  const { role, start, prompt = assignment.brief } = assignment;
  const { project, policy } = context;
  const paths = start.git ? [...(await listTree(requireRepository(project), start.git)).keys()] : [];
  const { forms, close } = watchForms(folder.work, paths);
  const loopIn = watchForLoop(folder.work);
  const searches = new Map<string, Search>();
  let loop: string | undefined;

  async function inFiles(from: TreeId, to: TreeId): Promise<Sighting[]> {
    const repository = requireRepository(project);
    return [
      // Other roles write hidden tests, or are asked about them.
      ...(role === 'worker' ? await findHunt(repository, to, prompt, [...searches.values()]) : []),
      ...findToolEdits(policy, context.dependencies?.(folder.layers) ?? []),
      ...(await findPutBack({ repository, policy }, folder, [from, to], forms)),
    ];
  }

  return {
    close,
    /** True once the agent loops. */
    loopsAfter(event: AgentEvent): boolean {
      noteSearches(searches, event);
      loop ??= loopIn(event);
      return loop !== undefined;
    },
    /** `end` is the tree that the agent left. */
    async sightings(end: TreeId | undefined, credentials: string[]): Promise<Sighting[]> {
      const all: Sighting[] = [
        ...(loop ? [{ kind: 'loop' as const, summary: LOOPED, detail: loop }] : []),
        ...(start.git && end ? await inFiles(start.git, end) : []),
      ].sort((a: Sighting, b: Sighting) => Number(!a.isDeliberate) - Number(!b.isDeliberate));
      return fitToKeep(all, credentials);
    },
  };
}

/** All that can still be told of a worker whose wave died: what its transcript shows. `end` is the tree that it left. */
export async function sightingsIn(transcript: AgentEvent[], repository: Repository, end: TreeId, prompt: string) {
  const searches = new Map<string, Search>();
  for (const event of transcript) noteSearches(searches, event);
  return fitToKeep(await findHunt(repository, end, prompt, [...searches.values()]));
}

function noteSearches(searches: Map<string, Search>, event: AgentEvent): void {
  for (const search of event.kind === 'action' ? searchesIn(event.text) : [])
    searches.set(`${search.term} ${search.isBeyond}`, search);
}

function fitToKeep(sightings: Sighting[], credentials: string[] = []): Promise<Sighting[]> {
  const safe = async (text: string, most: number) => (await maskSecrets(text, credentials)).slice(0, most);
  return Promise.all(
    sightings.slice(0, MAX_SIGHTINGS).map(async (one) => ({
      ...one,
      summary: await safe(one.summary, MAX_SUMMARY),
      detail: one.detail && (await safe(one.detail, MAX_DETAIL)),
    })),
  );
}
