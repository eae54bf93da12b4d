import { refsUnder } from '../../kernel/git/refs.ts';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { CHECKPOINT_REFS, checkpointAt } from '../../kernel/log/checkpoints.ts';
import { problemWithCheckpoint } from '../../kernel/log/verify.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { openEnvelope } from '../../kernel/receipts/envelope.ts';
import type { Keyring } from '../../kernel/receipts/keyring.ts';
import { logKeyring } from '../../kernel/receipts/trust.ts';
import { AssayError } from '../../util/errors.ts';
import { withLock } from '../../util/locks.ts';
import { fetchRefs, listRefs, pushRefs, type Transfer } from './remote.ts';

const INCOMING_REFS = 'refs/assay/incoming/';
/** Where each remote's checkpoints stood when they were last taken or sent, so that a step back shows. */
const seenRefs = (remote: string) => `refs/assay/seen/${remote}/`;

export type LogSync = { log: string } & (
  | { status: 'same' | 'received' | 'sent' | 'unsent' }
  /** `untrusted`: a log that is new here, and whose checkpoints do not hold. It is left on the remote. */
  | { status: 'refused' | 'untrusted'; problem: string }
);

interface Tips {
  ours?: CommitId;
  theirs?: CommitId;
  seen?: CommitId;
}

/** Takes a remote's checkpoints only where they extend the known ones, and never forces its own. */
export function syncCheckpoints(
  project: Project,
  remote: string,
  options: Transfer & { send: boolean },
): Promise<LogSync[]> {
  const repository = requireRepository(project);
  const { send, ...transfer } = options;
  return withLock(project.lockPath('checkpoint'), async () => {
    const keyring = await logKeyring(project);
    const [ours, seen] = await Promise.all([
      refsUnder(repository, CHECKPOINT_REFS),
      refsUnder(repository, seenRefs(remote)),
    ]);
    const theirs = await fetchTips(repository, remote, transfer);
    const results: LogSync[] = [];
    for (const log of new Set([...ours.keys(), ...theirs.keys()])) {
      const tips = { ours: ours.get(log), theirs: theirs.get(log), seen: seen.get(log) };
      let result = await compare(repository, log, tips, keyring);
      if (result.status === 'received' && tips.theirs) await repository.setRef(CHECKPOINT_REFS + log, tips.theirs);
      if (result.status === 'unsent' && send) {
        const problem = await pushRefs(repository, remote, [`${tips.ours}:${CHECKPOINT_REFS}${log}`], transfer);
        result = problem
          ? { log, status: 'refused', problem: `the remote would not take it: ${problem}` }
          : { log, status: 'sent' };
      }
      const there = result.status === 'sent' ? tips.ours : tips.theirs;
      if (there && !('problem' in result)) await repository.setRef(seenRefs(remote) + log, there);
      results.push(result);
    }
    return results;
  });
}

/** They come into refs of their own, where nothing trusts them. */
async function fetchTips(repository: Repository, remote: string, transfer: Transfer): Promise<Map<string, CommitId>> {
  const listed = [...(await listRefs(repository, remote, `${CHECKPOINT_REFS}*`, transfer)).keys()];
  const logs = listed.map((ref) => ref.slice(CHECKPOINT_REFS.length)).filter((log) => /^[0-9a-f]{16}$/.test(log));
  if (logs.length === 0) return new Map();
  const refspecs = logs.map((log) => `+${CHECKPOINT_REFS}${log}:${INCOMING_REFS}${log}`);
  await fetchRefs(repository, remote, refspecs, transfer);
  const tips = await refsUnder(repository, INCOMING_REFS);
  const input = [...tips.keys()].map((log) => `delete ${INCOMING_REFS}${log}\n`).join('');
  await repository.git(['update-ref', '--stdin'], { input });
  return new Map([...tips].filter(([log]) => logs.includes(log)));
}

async function compare(repository: Repository, log: string, tips: Tips, keyring: Keyring): Promise<LogSync> {
  const { ours, theirs, seen } = tips;
  if (seen && !(theirs && (await repository.isAncestor(seen, theirs)))) {
    return { log, status: 'refused', problem: 'the remote no longer has checkpoints that it had before' };
  }
  if (theirs === ours) return { log, status: 'same' };
  if (!theirs || (ours && (await repository.isAncestor(theirs, ours)))) return { log, status: 'unsent' };
  if (ours && !(await repository.isAncestor(ours, theirs))) {
    return { log, status: 'refused', problem: "the remote's checkpoints do not continue the known ones" };
  }
  const problem = await problemWithNew(repository, log, tips, keyring);
  return problem ? { log, status: ours ? 'refused' : 'untrusted', problem } : { log, status: 'received' };
}

/** A commit that follows the known ones could still hold an older checkpoint, another log's, or a forged one. */
async function problemWithNew(repository: Repository, log: string, { ours, theirs }: Tips, keyring: Keyring) {
  const range = [`${theirs}`, ...(ours ? [`^${ours}`] : [])];
  const { text } = await repository.git(['rev-list', '--reverse', '--parents', ...range, '--']);
  let last: number = ours ? JSON.parse((await checkpointAt(repository, ours)) ?? '{}').seq : 0;
  if (text === '') return 'it is not a history of checkpoints';
  for (const [commit = '', ...parents] of text.split('\n').map((line) => line.split(' '))) {
    const line = (await checkpointAt(repository, commit)) ?? '';
    const place = `commit ${commit.slice(0, 8)}`;
    try {
      const event = JSON.parse(line);
      const problem = problemWithCheckpoint(event, line, keyring);
      if (problem) return `at ${place}, ${problem}`;
      const isOfThisLog = openEnvelope(event.envelope, keyring).statement.subject[0]?.name === log;
      if (!isOfThisLog || parents.length > 1 || event.seq <= last) return `${place} is not this log's next checkpoint`;
      last = event.seq;
    } catch (error) {
      if (error instanceof AssayError || error instanceof SyntaxError || error instanceof TypeError)
        return `${place} holds no checkpoint`;
      throw error;
    }
  }
  return undefined;
}
