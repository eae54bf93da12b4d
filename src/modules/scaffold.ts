import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../kernel/digest.ts';
import { Project } from '../kernel/project.ts';
import { AssayError, ignoring } from '../util/errors.ts';
import { readIfPresent, writeAtomically } from '../util/files.ts';
import { parseWiring } from './formats/wiring.ts';
import { noteWritten } from './ledger/checkout.ts';
import { MODULE_NAME, MODULES_FOLDER, WIRING_FILE } from './names.ts';
import { openWorkspace, type Workspace } from './workspace.ts';

export type ScaffoldLanguage = 'js' | 'ts' | 'py';

/** Writes a module that builds as it is, and adds its node to the wiring. With no workspace, it starts one. */
export async function scaffold(
  name: string,
  language: ScaffoldLanguage,
  from: string,
): Promise<{ root: string; files: string[] }> {
  if (!MODULE_NAME.test(name) || name.length > 100) {
    throw new AssayError('bad-name', `"${name}" cannot name a module.`, {
      hint: 'Use up to 100 letters, digits, - and _.',
    });
  }
  const workspace = await workspaceFor(from);
  const { root } = workspace;
  const folder = `${MODULES_FOLDER}/${name}`;
  const wiring = readIfPresent(join(root, WIRING_FILE)) ?? Buffer.alloc(0);
  if (existsSync(join(root, folder)) || parseWiring(wiring).nodes.some((node) => node.name === name)) {
    throw new AssayError('module-exists', `There is a module "${name}" already.`, { hint: 'Choose another name.' });
  }
  const node = appendToWiring(wiring, [nodeTable(name)]).subarray(wiring.length);
  const files = Object.entries({
    ...sharedFiles(name),
    ...(language === 'py' ? pythonFiles(name) : nodeFiles(name, language)),
  });
  for (const [path, content] of files) writeAtomically(join(root, folder, path), content);
  appendFileSync(join(root, WIRING_FILE), node);
  const digests = files.map(([, content]) => sha256(content));
  noteWritten(workspace, name, digests);
  return { root, files: [...files.map(([path]) => `${folder}/${path}`).sort(), WIRING_FILE] };
}

export function nodeTable(name: string): string {
  return `[[node]]\nname = "${name}"\nmodule = "${MODULES_FOLDER}/${name}"\n`;
}

/** Keeps the file's own line ends. Throws where the result would not be wiring, as with a list that is written inline. */
export function appendToWiring(wiring: Buffer, tables: string[]): Buffer {
  const gap = wiring.length === 0 ? '' : wiring.at(-1) === 10 ? '\n' : '\n\n';
  const added = (gap + tables.join('\n')).replaceAll('\n', wiring.includes('\r\n') ? '\r\n' : '\n');
  const whole = Buffer.concat([wiring, Buffer.from(added)]);
  parseWiring(whole);
  return whole;
}

/** Tasks look for the wiring at a repository's root, so a new workspace starts there. */
async function workspaceFor(from: string): Promise<Pick<Workspace, 'project' | 'root'>> {
  const found = await openWorkspace(from).catch(ignoring('no-wiring'));
  const project = found?.project ?? (await Project.open(from));
  return found ?? { project, root: project.root };
}

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

function sharedFiles(name: string): Record<string, string> {
  const object = (key: string) => ({ type: 'object', properties: { [key]: { type: 'string' } }, required: [key] });
  return {
    'behavior.md': `# ${name}

Say here what the module is for. Agents read this page; no id covers it, so rewording it rebuilds nothing.

\`greet\` answers "Hello, NAME!". It throws EEMPTY for an empty name.
`,
    'interface.json': json({
      name,
      version: '0.1.0',
      summary: 'Greets by name.',
      operations: { greet: { in: object('name'), out: object('greeting'), errors: ['EEMPTY'] } },
    }),
    'conformance.json': json({
      cases: [
        { name: 'greets by name', op: 'greet', in: { name: 'world' }, expect: { greeting: 'Hello, world!' } },
        { name: 'refuses an empty name', op: 'greet', in: { name: '' }, expectError: 'EEMPTY' },
      ],
    }),
  };
}

function manifest(name: string, contract: string, impl: string): string {
  return `[module]
name = "${name}"

[contract]
interface = ["interface.json"]
conformance = ["conformance.json"]
${contract}
[prose]
files = ["behavior.md"]

[impl]
${impl}

[limits]
max_loc = 2000
`;
}

function nodeFiles(name: string, language: 'js' | 'ts'): Record<string, string> {
  const [entry, typed] = [`run.${language}`, language === 'ts' ? ': { name: string }' : ''];
  return {
    'module.toml': manifest(
      name,
      'tests = ["tests/**"]\ntoolchain = ["toolchain.json"]\n',
      `files = ["*.${language}"]`,
    ),
    'toolchain.json': json({ language, entry, test: ['node', '--test', 'tests/'] }),
    [entry]: `export function greet({ name }${typed}) {
  if (name === '') throw Object.assign(new Error('The name is empty.'), { code: 'EEMPTY' });
  return { greeting: \`Hello, \${name}!\` };
}
`,
    [`tests/greet.test.${language}`]: `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { greet } from '../${entry}';

test('keeps the spaces in a name', () => {
  assert.equal(greet({ name: 'wide world' }).greeting, 'Hello, wide world!');
});
`,
  };
}

/** Judged by cases alone, so that it needs no test runner and can be filled in either language. */
function pythonFiles(name: string): Record<string, string> {
  return {
    'module.toml': manifest(name, '', 'files = ["*.{js,py}"]\ntoolchain = "toolchain.json"'),
    'toolchain.json': json({ language: 'py', entry: 'run.py' }),
    'run.py': `class EmptyName(Exception):
    code = "EEMPTY"


def greet(request):
    if request["name"] == "":
        raise EmptyName("The name is empty.")
    return {"greeting": f"Hello, {request['name']}!"}
`,
  };
}
