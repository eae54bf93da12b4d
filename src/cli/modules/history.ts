import { nodeNamed } from '../../modules/inspect.ts';
import { type LedgerLine, liveReceipt, readLedger } from '../../modules/ledger/history.ts';
import { type DigestMatch, lookup as find } from '../../modules/ledger/lookup.ts';
import { shortId } from '../../modules/names.ts';
import { openWorkspace } from '../../modules/workspace.ts';
import { plural } from '../ui/format.ts';
import { print, type Reporting, report } from '../ui/output.ts';
import { indent, oneLine, printable, style } from '../ui/style.ts';
import { coloured, describeRuntime, paragraphs } from './words.ts';

export async function ledger(name: string | undefined, options: Reporting): Promise<void> {
  const workspace = await openWorkspace();
  const entries = readLedger(workspace, name);
  if (name !== undefined && entries.length === 0) nodeNamed(workspace, name);
  report(options, { entries }, () => entries.map(sentence).join('\n') || 'Nothing has been judged yet.');
}

export async function lookup(prefix: string, options: Reporting): Promise<void> {
  const found = await find(await openWorkspace(), prefix);
  const others = found.others.map((digest) => `${digest} is in the store, and belongs to no module of this workspace.`);
  report(options, found, () => paragraphs(...found.matches.map(renderMatch), ...others));
}

export async function receipt(name: string): Promise<void> {
  print(JSON.stringify(liveReceipt(await openWorkspace(), name), null, 2));
}

export function sentence(line: LedgerLine): string {
  const { time, name, artifact, contract, verdict, agent, runtime, live, pinned, revoked } = line;
  const who = `${style.bold(name)} ${shortId(artifact)}${agent ? `, written by ${oneLine(agent)},` : ''}`;
  const head = `${style.dim(`${time.slice(0, 16).replace('T', ' ')}Z`)} ${who} was ${coloured(verdict)} under ${shortId(contract)} on ${describeRuntime(runtime)}.`;
  const standing = live
    ? ` It is live${pinned ? ' and pinned' : ''}.`
    : revoked
      ? ` ${oneLine(revoked.by)} revoked it: ${oneLine(revoked.why, 300)}`
      : '';
  return `${head}\n${indent(verdict === 'admitted' ? grounds(line) + standing : objection(line), 4)}`;
}

function grounds({ evidence: { checks, heldout }, receipt }: LedgerLine): string {
  const passed = checks.map((check) =>
    plural(check.passed, check.kind === 'cross-process' ? 'conformance check' : 'test'),
  );
  const hidden = heldout ? `, and ${heldout.passed} held-out` : '; it had no held-out tests';
  return `It passed ${passed.join(' and ')}${hidden}. Its receipt is ${receipt?.slice(0, 12)}.`;
}

function objection({ reasons: [first, ...rest] }: LedgerLine): string {
  const more =
    rest.length > 0 ? ` There ${rest.length === 1 ? 'is' : 'are'} ${plural(rest.length, 'more reason')}.` : '';
  return `${first?.audience === 'person' ? 'Held-out: ' : ''}${oneLine(first?.message ?? '', 200)}${more}`;
}

function renderMatch(match: DigestMatch): string {
  const prefix = { contract: 'c-', artifact: 'a-' }[match.kind as string] ?? '';
  const inFolder = ['contract', 'artifact', 'file', 'heldout-set'].includes(match.kind);
  const standing = [
    inFolder && (match.current ? 'The folder has it now.' : 'The folder no longer has it.'),
    match.ledger.length === 0 && 'No build has judged it.',
  ];
  const head = [`${prefix}${match.digest} is ${meaningOf(match)}.`, ...standing.filter(Boolean)].join(' ');
  return [head, ...match.ledger.map((line) => indent(sentence(line)))].join('\n');
}

function meaningOf(match: DigestMatch): string {
  const { name } = match;
  if (match.kind === 'file') {
    const part = { impl: 'an implementation', heldout: 'the held-out tests' }[match.set as string] ?? 'the contract';
    return `the file ${printable(match.path)} in ${part} of ${name}`;
  }
  return {
    contract: `a contract of the module ${name}`,
    artifact: `an artifact, that is an implementation, of the module ${name}`,
    'heldout-set': `a set of held-out tests of ${name}`,
    verdict: `a verdict on ${name}`,
    receipt: `the signed receipt of an admission of ${name}`,
    image: `the container image that ${name} was judged in`,
  }[match.kind];
}
