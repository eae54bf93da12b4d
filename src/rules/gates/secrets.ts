import { posix } from 'node:path';
import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules as recommended } from '@secretlint/secretlint-rule-preset-recommend';
import { sha256 } from '../../kernel/digest.ts';
import { POLICY_FILE } from '../../kernel/policy/policy.ts';
import { approval, errorReason, type Reason, refusal } from '../../kernel/reason.ts';
import { messageOf } from '../../util/errors.ts';
import { matchGlobs } from '../../util/globs.ts';
import { REDACTED, Redactor } from '../../util/redact.ts';

export interface Blob {
  path: string;
  content: Buffer;
  /** What the file held before. A secret that was there already is not this change's doing. */
  before?: Buffer;
}

export interface SecretRules {
  /** Paths where made-up secrets may stand: `gates.allow_secrets`, from a policy that the change cannot edit. */
  allow?: string[];
  /** Exact values. No path is excused these. */
  credentials?: string[];
}

interface Match {
  kind: string;
  line: number;
  text: string;
}

/** Anything shorter is a placeholder, and turns up in honest files. */
const MIN_CREDENTIAL_LENGTH = 8;
// The one rule left out is that which obeys `secretlint-disable` comments.
const RULES = recommended
  .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
  .map((rule) => ({ id: rule.meta.id, rule }));

// Secretlint profiles every call, keeps each mark for ever and searches them all, so that n scans would cost n².
secretLintProfiler.mark = () => {};

/**
 * Names each secret's place and kind, never its text. What secretlint guesses needs approval, a credential that Assay
 * handled is refused, and a blob that cannot be scanned is an error.
 */
export async function scanSecrets(
  blobs: Iterable<Blob>,
  { allow = [], credentials = [] }: SecretRules,
): Promise<Reason[]> {
  const allowed = matchGlobs(allow);
  const known = knownSecrets(credentials);
  const reasons: Reason[] = [];
  for (const blob of blobs) {
    const file = () => maskSecrets(blob.path, credentials);
    try {
      const handled = findCredentials(blob, known);
      const guessed = allowed(blob.path) ? [] : await findNew(blob);
      const matches = [...handled, ...guessed];
      const [first] = matches;
      if (!first) continue;
      const where = { file: await file(), line: first.line };
      const message = describe(where.file, first, new Set(matches.map(({ line }) => line)).size - 1);
      const fingerprints = [...new Set(guessed.map(({ text }) => sha256(text)))];
      reasons.push(
        handled.length > 0
          ? refusal('secret', message, { where })
          : { ...approval('secret', message, { where }), fingerprints },
      );
    } catch (error) {
      const message = `${await file()} could not be scanned for secrets: ${known.redact(messageOf(error))}`;
      reasons.push(errorReason('secret-scan-failed', message, { where: { file: await file() } }));
    }
  }
  return reasons;
}

/** Text that is safe to print or store. */
export async function maskSecrets(text: string, credentials: string[] = []): Promise<string> {
  const found = new Redactor((await lint('text', text)).map((match) => match.text));
  return found.redact(knownSecrets(credentials).redact(text));
}

/** Each secret in a file, and the parts of it that a program could print without what made it known for one. */
export async function secretPartsIn(path: string, text: string): Promise<string[]> {
  const matches = await findNew({ path, content: Buffer.from(text) });
  return matches.flatMap(({ text }) => [
    text,
    ...(text.match(/[\w/+-]{20,}/g) ?? []),
    ...(/:\/\/[^:/@]*:([^@]{4,})@/.exec(text)?.slice(1) ?? []),
  ]);
}

function knownSecrets(credentials: string[]): Redactor {
  return new Redactor(credentials.filter(({ length }) => length >= MIN_CREDENTIAL_LENGTH));
}

function describe(file: string, { kind, line }: Match, others: number): string {
  const more = others > 0 ? `, and secrets on ${others} more ${others === 1 ? 'line' : 'lines'}` : '';
  return `${file}:${line} holds ${kind}: ${REDACTED}${more}.`;
}

/** Without its zero bytes, UTF-16 text reads as plain text does. */
function readings({ path, content }: Blob): string[] {
  const text = content.toString();
  return [text, ...(text.includes('\0') ? [text.replaceAll('\0', '')] : []), path];
}

function findCredentials(blob: Blob, known: Redactor): Match[] {
  const text = readings(blob).find((reading) => known.finds(reading));
  if (text === undefined) return [];
  const line = Math.max(1, text.split('\n').findIndex((each) => known.finds(each)) + 1);
  return [{ kind: 'a credential that Assay handled', line, text: '' }];
}

async function findNew(blob: Blob): Promise<Match[]> {
  const find = async (content: Buffer) =>
    (await Promise.all(readings({ ...blob, content }).map((text) => lint(blob.path, text)))).flat();
  // The policy's own services exist only inside a sandbox.
  const isOfService = ({ text }: Match) => blob.path === POLICY_FILE && /@127\.0\.0\.1[:/]/.test(text);
  const matches = (await find(blob.content)).filter((match) => !isOfService(match));
  if (matches.length === 0 || !blob.before) return matches;
  const old = new Set((await find(blob.before)).map(({ text }) => text));
  return matches.filter(({ text }) => !old.has(text));
}

async function lint(path: string, content: string): Promise<Match[]> {
  // The rule for .p12 files would read a file of that name from this machine's disk, so it is not told of them.
  const ext = posix.extname(path) === '.json' ? '.json' : '';
  const { messages } = await lintSource({
    source: { filePath: path, content, ext, contentType: 'text' },
    options: { config: { rules: RULES }, noPhysicFilePath: true },
  });
  return messages.map(({ ruleId, loc, range: [start, end] }) => ({
    kind: `what secretlint's ${ruleId.replace(/.*-rule-/, '')} rule takes for a secret`,
    line: loc.start.line,
    // Some rules give a range that stops short of the secret's end.
    text:
      content.slice(start, end) +
      (/^(?:["']?\s*[:=]>?\s*["']?)?[\w/+=-]*/.exec(content.slice(end, end + 256))?.[0] ?? ''),
  }));
}
