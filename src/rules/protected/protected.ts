import type { Change } from '../../kernel/git/trees.ts';
import { heldoutPaths } from '../../kernel/policy/policy.ts';
import { approval, type Reason } from '../../kernel/reason.ts';
import { allOf, anyOf } from '../../languages/languages.ts';
import { matchGlobs } from '../../util/globs.ts';
import { excerpt } from '../excerpt.ts';
import { follow, readLinks } from '../gates/symlinks.ts';
import { isFixture, pathsInProjects } from '../test-paths.ts';
import { type ChangeView, textOf } from '../view.ts';
import { contractPaths } from './contracts.ts';
import { KINDS, MANIFEST } from './kinds.ts';
import { type Loaded, loadedByChecks } from './loaded.ts';
import { manifestJudge, type Remainder } from './manifests.ts';
import { isSource } from './product.ts';

/** Says why a path is protected, in words that complete "PATH …". */
type Guard = (path: string) => string | undefined;

// A checkout may ignore case, where ASSAY.TOML is the policy.
const BY_NAME = KINDS.map(([what, globs]) => ({ what, test: matchGlobs(globs.map((glob) => glob.toLowerCase())) }));
/** A link to a folder brings in files under its own name. */
const INSIDE_A_LINK = [...allOf(({ loading }) => loading?.packageFile), 'workflows/ci.yml'];
const COUNTS_IN_FIXTURES = anyOf(({ loadedFromFixtures }) => loadedFromFixtures, /\.gitattributes$/);

/** Step 2. A person may add held-out tests to the repository; an agent may not. */
export async function findProtected(view: ChangeView, { byPerson }: { byPerson: boolean }): Promise<Reason[]> {
  const loaded = await loadedByChecks(view);
  const guard = await throughLinks(await guardFor(view, loaded, byPerson), view);
  const byField = manifestJudge(view, (path) => guard(path) !== undefined, loaded.uses);
  const reasons = view.changes.map(async (change) => {
    const { path, before, after } = change;
    const names = after?.mode === 'link' ? [path, ...INSIDE_A_LINK.map((name) => `${path}/${name}`)] : [path];
    const what = before?.mode === 'submodule' ? 'is a submodule' : names.map(guard).find(Boolean);
    if (!what) return [];
    const left = what === MANIFEST ? await byField(change) : { note: '' };
    return left ? [aboutChange(change, what, left, view)] : [];
  });
  return (await Promise.all(reasons)).flat();
}

async function guardFor(view: ChangeView, loaded: Loaded, byPerson: boolean): Promise<Guard> {
  const { policy, isTest } = view;
  const isContract = await contractPaths(view);
  const shadows = allOf(({ loading }) => loading?.shadows?.(view));
  const isListed = matchGlobs(policy.gates.protected);
  const isInput = matchGlobs(policy.setup.inputs);
  const isOutput = matchGlobs(policy.setup.outputs);
  const isBriefed = matchGlobs(policy.brief.files);
  const isHeldout = heldoutPaths(policy);
  const formsOf = pathsInProjects(policy);
  const nameOf = (path: string) =>
    BY_NAME.find(({ test }) => formsOf(path).some((form) => test(form.toLowerCase())))?.what;
  return (path) => {
    if (isListed(path)) return 'is in [gates] protected';
    if (!byPerson && isHeldout(path)) return 'is among the held-out tests';
    if (isContract(path)) return "is part of a module's contract";
    // A sample project among the fixtures configures no check.
    const isSample = isTest(path) && isFixture(path) && !COUNTS_IN_FIXTURES.test(path);
    const named = isSample ? undefined : nameOf(path);
    if (named && named !== MANIFEST) return named;
    if (isOutput(path) || allOf(({ isInstalled }) => isInstalled?.(path, view)).includes(true))
      return 'is an installed dependency';
    if (named || allOf(({ isManifest }) => isManifest?.(path, view)).includes(true)) return MANIFEST;
    if (isInput(path) && !isSource(path)) return 'is an input of the setup';
    if (isBriefed(path)) return 'holds instructions for agents';
    return loaded.why(path) ?? shadows.map((shadow) => shadow(path)).find(Boolean);
  };
}

/** Where a protected path is a link, the file behind it is what counts. */
async function throughLinks(guard: Guard, { repository, before }: ChangeView): Promise<Guard> {
  const links = await readLinks(repository, before);
  const targets = [...links.keys()].map((link) => ({ link, target: follow(link, links) }));
  return (path) => {
    const aliases = targets.flatMap(({ link, target }) =>
      target && `${path}/`.startsWith(`${target}/`) ? [link + path.slice(target.length)] : [],
    );
    const causes = [path, ...aliases].map(guard).filter(Boolean);
    return causes.find((what) => what !== MANIFEST) ?? causes[0];
  };
}

function aboutChange({ path, before, after }: Change, what: string, left: Remainder, { content }: ChangeView): Reason {
  const done = before && after ? 'changed' : after ? 'added' : 'deleted';
  const [old, now] = [before, after].map((entry) => entry && { text: textOf(content(entry)), line: 1 });
  const modes =
    before && after && before.mode !== after.mode ? [`It was: ${before.mode}. It is now: ${after.mode}.`] : [];
  const detail = [...modes, ...(after ? [left.detail ?? excerpt(old, now)] : [])].join('\n').trim();
  return approval('protected-path', `${path} ${what}, and was ${done}.${left.note}`, { where: { file: path }, detail });
}
