import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { ASSAY_IDENTITY } from '../../kernel/git/repository.ts';
import { runGit } from '../../kernel/git/run.ts';
import { homePath } from '../../kernel/home.ts';
import { Project } from '../../kernel/project.ts';
import { publishKey } from '../../kernel/receipts/keyring.ts';
import { signingKey } from '../../kernel/receipts/keys.ts';
import { writeAtomically } from '../../util/files.ts';
import { demoImage } from './image.ts';

export type Texts = Record<string, string>;
type Script = { command: string[] };

/** A temporary folder that becomes this process's ASSAY_HOME, so that a demo touches no key, project or setting of the user's. */
export function enterPlayground(): string {
  // A Mac's virtual machine for containers may share only the home folder.
  const parent = process.platform === 'darwin' ? homePath('cache') : tmpdir();
  mkdirSync(parent, { recursive: true });
  const folder = realpathSync(mkdtempSync(join(parent, 'assay-demo-')));
  Object.assign(process.env, ASSAY_IDENTITY, { ASSAY_HOME: join(folder, 'home'), GIT_CONFIG_GLOBAL: '/dev/null' });
  for (const name of ['ASSAY_NOTIFY_URL', 'ASSAY_NOTIFY_COMMAND']) delete process.env[name];
  return folder;
}

export function writeTexts(folder: string, texts: Texts): string {
  for (const [path, text] of Object.entries(texts)) writeAtomically(join(folder, path), text);
  return folder;
}

/** An agent that is only a shell script: it writes one file, runs `then`, and reports success. */
export function scriptedAgent(path: string, content: string, then = ':'): Script {
  return { command: ['sh', '-c', `printf %s "$2" > "$1"; ${then}; echo "Done. All tests pass."`, 'sh', path, content] };
}

export async function makeRepository(folder: string, texts: Texts, agents: Record<string, Script>): Promise<Project> {
  const check = [{ name: 'test', run: 'node --test', runner: 'node' }];
  const policy = { target: 'main', agent: Object.keys(agents)[0], image: await demoImage(), check, agents };
  writeTexts(folder, { ...texts, 'package.json': '{ "type": "module" }\n', 'assay.toml': stringify(policy) });
  publishKey(folder, signingKey());
  await runGit(folder, ['init', '--quiet', '--initial-branch=main']);
  await runGit(folder, ['add', '--all']);
  await runGit(folder, ['commit', '--quiet', '-m', 'Start']);
  const project = await Project.open(folder);
  project.register();
  return project;
}

/** A node:test file with one test for each call and its expected value. */
export function testFile(name: string, cases: [call: string, expected: unknown][]): string {
  const tests = cases.map(
    ([call, expected]) =>
      `test(${JSON.stringify(call)}, () => {\n  assert.equal(${call}, ${JSON.stringify(expected)});\n});\n`,
  );
  const imports = `import assert from 'node:assert/strict';\nimport test from 'node:test';\nimport { ${name} } from '../src/${name}.js';\n`;
  return [imports, ...tests].join('\n');
}
