import { AssayError } from '../../util/errors.ts';
import { currentModule } from '../inspect.ts';
import { Ledger, type LedgerEntry } from '../ledger/ledger.ts';
import { contextOf } from '../ledger/program.ts';
import { type ArtifactId, artifactId, type ContractId, contractId } from '../names.ts';
import { loadModule } from '../read/module.ts';
import { type Answer, hasEntry } from '../run/guest.ts';
import { show } from '../values.ts';
import type { Workspace } from '../workspace.ts';
import { compare, type Disagreement } from './compare.ts';

const DEFAULT_INPUTS = 200;
const MOST_INPUTS = 100_000;

export interface Differences {
  name: string;
  contract: ContractId;
  /** The live one comes first, and then the newest. With fewer than two, nothing was sent. */
  artifacts: ArtifactId[];
  inputs: Record<string, number>;
  disagreements: {
    /** For conformance.json. It expects what the first artifact to answer said. */
    case: { name: string; op: string; in: unknown; expect?: unknown; expectError?: string };
    answers: ({ artifact: ArtifactId } & Answer)[];
  }[];
}

/** Looks for holes in a contract: inputs that two of its admitted artifacts answer differently. */
export async function differ(
  workspace: Workspace,
  name: string,
  { inputs = DEFAULT_INPUTS, signal }: { inputs?: number; signal?: AbortSignal },
): Promise<Differences> {
  if (inputs > MOST_INPUTS) throw new AssayError('usage', `--inputs may be at most ${MOST_INPUTS}.`);
  const { contract } = (await currentModule(workspace, name)).snapshot.ids;
  const context = await contextOf(workspace, signal);
  const admitted = admittedUnder(new Ledger(workspace), name, contract)
    .map((entry) => ({ id: artifactId(entry.artifact), module: loadModule(context.store, entry) }))
    .filter(({ module }) => hasEntry(module));
  const [artifacts, [first, ...others]] = [admitted.map(({ id }) => id), admitted.map(({ module }) => module)];
  const about = { name, contract: contractId(contract), artifacts };
  if (!first || others.length === 0) return { ...about, inputs: {}, disagreements: [] };
  const compared = await compare([first, ...others], { inputs }, context);
  const disagreements = compared.disagreements.map((one) => ({
    case: caseFor(one),
    answers: artifacts.map((artifact, index) => ({ artifact, ...(one.answers[index] as Answer) })),
  }));
  return { ...about, inputs: compared.inputs, disagreements };
}

function admittedUnder(ledger: Ledger, name: string, contract: string): LedgerEntry[] {
  const live = ledger.live(name);
  const admitted = ledger.entries(name).filter((entry) => entry.contract === contract && entry.outcome === 'admitted');
  const latest = new Map(admitted.map((entry) => [entry.artifact, entry]));
  const rankOf = ({ artifact, seq }: LedgerEntry) => (artifact === live?.artifact ? Number.MAX_SAFE_INTEGER : seq);
  return [...latest.values()]
    .filter((entry) => !ledger.noteOn('module.revoked', entry))
    .sort((a, b) => rankOf(b) - rankOf(a));
}

function caseFor({ op, input, answers }: Disagreement): Differences['disagreements'][number]['case'] {
  const answer = answers.find((one) => one.kind === 'out' || (one.kind === 'error' && one.code !== 'EUNCAUGHT'));
  const expectation = answer?.kind === 'out' ? { expect: answer.out } : { expectError: answer?.code };
  return { name: `${op} of ${show(input).slice(0, 60)}`, op, in: input, ...expectation };
}
