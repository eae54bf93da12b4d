/** The package that has the project's name, and the modules of its commands. */
export function entriesIn(text: string): string[] {
  const table = (name: string) => new RegExp(`^\\[${name}\\][^]*?(?=^\\[|(?![^]))`, 'm').exec(text)?.[0] ?? '';
  const name = /^name *= *["']?([\w.-]+)/m.exec(table('(project|tool\\.poetry|metadata)'))?.[1];
  const commands = [...table('(project|tool\\.poetry)\\.scripts').matchAll(/["']([\w.]+):/g)].map(
    ([, module = '']) => module,
  );
  const own = name ? [name.toLowerCase().replace(/[.-]/g, '_')] : [];
  const modules = [...own.flatMap((each) => [each, `${each}.cli`, `${each}.main`]), ...commands];
  return modules.flatMap((module) => [module, `src/${module}`]);
}
