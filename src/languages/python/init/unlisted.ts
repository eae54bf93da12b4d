// Many projects list what their tests need nowhere but in a `pip install` line of their CI.
import type { ProjectFiles } from '../../shared/setup-plan.ts';
import { unquoted } from '../../shell.ts';
import { nameOf } from './requirements.ts';

const CI = ['.github/workflows/*.y{,a}ml', '.gitlab-ci.yml', '.circleci/config.yml', '.travis.yml'];
const IMPORTED_AS: Record<string, string> = {
  pyyaml: 'yaml',
  pillow: 'PIL',
  beautifulsoup4: 'bs4',
  'python-dateutil': 'dateutil',
};

/** Those that a test file imports, and pytest's plugins that the tests or their settings plainly use. */
export function installedOnlyByCi(checkout: ProjectFiles, tests: string[]): string[] {
  const lines = checkout
    .find(...CI)
    .flatMap((path) => checkout.read(path).match(/(?<=\bpip3? install )[^#;&|\r\n]*/g) ?? []);
  const words = lines.flatMap((line) => line.split(' ').map(unquoted));
  const named = words.filter((word) => /^[a-z][\w-]*(\[[\w,-]+\])?([<>=~!][\d<>=~!.,*]+)?$/i.test(word));
  if (named.length === 0) return [];
  const code = [...tests, ...checkout.find('**/conftest.py')].map(checkout.read).join('\n');
  const imported = new Set(code.match(/(?<=^(import|from) )\w+/gm));
  const settings = ['pyproject.toml', 'pytest.ini', 'setup.cfg', 'tox.ini'].map(checkout.read).join('\n');
  const used = new Set(
    `${code}\n${settings}`.match(/(?<=\bmark\.)\w+|(?<=["' ]--)cov\b|^asyncio(?=_mode)|\bmock(?=er\b)/gm),
  );
  const isNeeded = (name: string) => {
    const module = IMPORTED_AS[name] ?? name.replaceAll('-', '_');
    const isOwn = checkout.find(`{,src/}${module}{,.py}`).length > 0;
    return (imported.has(module) && !isOwn) || (name.startsWith('pytest-') && used.has(name.slice('pytest-'.length)));
  };
  // CI may try several versions, so none is chosen here.
  return [...new Set(named.map(nameOf))].filter(isNeeded);
}
