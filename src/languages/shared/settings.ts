/** A setting that names code to load, and its value: a list, or the rest of the line. */
const LOADER_SETTING =
  /(?:\b(?:setupFiles\w*|global(?:Setup|Teardown)|(?:test|snapshot)(?:Environment|Runner|Sequencer|ResultsProcessor|Serializers|Resolver)|environment|reporters?|runner|resolver|transform|preset|plugins|pytest_plugins|require|preload|loader|file|extends)["']?\s*[:=]|(?:^|[\s"'])(?:-p|--require|--file)["',]*[ =])\s*(\[[^\]]{0,2000}|\{[^}]{0,2000}|(?:-\s+\S+\s*)+|(?:["'][^"'\n]*["'](?!:)[, ]*)+|.*)/gm;
/** These look like such a setting, and name a file that is only read, or are a line of a test's own set-up. */
const LOOKALIKE: [file: RegExp, text: RegExp][] = [
  [/\.(toml|cfg|ini)$/, /\bfile\s*[:=].*|\b(mypy|mkdir|cargo) .*/g],
  // A plugin's options name the files that it works on.
  [/\.[cm]?[jt]s$/, /\b(include|exclude|entry\w*|input)\s*:\s*(\[[^\]]{0,2000}\]|["'][^"'\n]*["'])/g],
  [/\.py$/, /\b(?!pytest_plugins)\w+["']?\s*[:=]/g],
];

/** The modules and plugins that a file of any runner's settings may name. */
export function namesInSettings(path: string, text: string): string[] {
  const namesPlugins = !/\.[cm]?[jt]s(on)?$/.test(path);
  const lookalike = LOOKALIKE.find(([file]) => file.test(path))?.[1];
  return [...(lookalike ? text.replace(lookalike, '') : text).matchAll(LOADER_SETTING)]
    .flatMap(([, value = '']) => value.replaceAll('<rootDir>', '.').match(/[\w.@][\w./@-]*/g) ?? [])
    .filter((word) => namesPlugins || /[./]/.test(word));
}
