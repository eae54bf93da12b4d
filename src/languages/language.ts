import type { TestFile } from './shared/alter-plan.ts';
import type { ReusedBuild } from './shared/build.ts';
import type { EntryFinder } from './shared/entries.ts';
import type { Item, Stretch } from './shared/item.ts';
import type { ManifestReader } from './shared/manifests/reader.ts';
import type { MutationRules } from './shared/mutation.ts';
import type { Pin } from './shared/pin.ts';
import type { Registries } from './shared/registries.ts';
import type { Reported } from './shared/reported.ts';
import type { Runner } from './shared/runner.ts';
import type { Salt } from './shared/salt.ts';
import type { ScriptFile } from './shared/script-file.ts';
import type { ProjectFiles, SetupPlan } from './shared/setup-plan.ts';
import type { TestShapes } from './shared/shapes.ts';
import type { SyntaxNode } from './syntax.ts';

/**
 * All that Assay knows of one language. A part that it lacks is absent.
 * Most commands load every record, so a part that returns a promise imports its code when it is called.
 * Lists of paths are globs that hold in any folder, unless they start with "/".
 */
export interface Language {
  /** The endings of its source files. */
  endings: string[];
  /** Where a project has several languages, the lowest goes first, and its check is the one called "test". */
  rank?: number;
  /** Globs for a file which shows that its folder holds a project in this language. */
  marker?: string | string[];
  /** For `init`, in each such folder, or else at the root. `isOthers`: it has the marker of another language. */
  detect?(files: ProjectFiles, isOthers: boolean): Promise<SetupPlan | undefined>;
  /** For `init`: the start of a command that lints, formats or checks types, and how to keep one from changing files. */
  linters?: RegExp;
  checkOnly?: [writes: RegExp, replacement: string][];
  /** For `init`: words that only start the next as a program, and actions of GitHub's that only run a command. */
  launchers?: RegExp;
  actions?: [action: RegExp, run: (inputs: Record<string, string>) => string][];
  /** For `init`: a file that shows a tool for migrations, and the command that applies them. */
  migrations?: [glob: string, command: string][];
  toolchain?: LanguageTools;
  /** By the name that a check gives as its `runner`. */
  runners?: Record<string, Runner>;
  /** In a failure's message: the line that tells the cause, lines that tell nothing, and what varies between runs. */
  failures?: { cause?: RegExp; noise?: RegExp; incidental?: RegExp };
  syntax?: LanguageSyntax;
  loading?: Loading;

  /** Runners collect these wherever they lie, so they are tests whatever the policy lists. */
  tests?: string[];
  /** Where tests lie unless the policy says otherwise. No habit holds in the `productFolder`. */
  habits?: string[];
  productFolder?: RegExp;
  /** Whether its runners take tests from a top-level `spec/`. */
  hasSpecFolder?: true;
  /** A folder's test files are compiled together, and share their helpers. */
  compilesTogether?: true;
  /** Where its runners take tests from the product too: whether a file that they reported is the product. */
  isProduct?(file: Reported, tree: ReadonlySet<string>): boolean;
  /** The tests inside a source file, where its build tool runs them whether or not a report is read. */
  inlineTests?(text: string): Promise<Stretch[]>;
  /** A source file with the code of one form and the tests of another, so that new tests can be run on old code. */
  withTestsOf?(code: string, tests: string): Promise<string>;
  /** A test file that the build names, so that it fails without it. */
  namedByBuild?: RegExp;
  /** A manifest that names each test file. Even among the tests it is judged by field, and a new test needs its new form. */
  listsTests?: RegExp;
  /** What such a manifest gained for new test files, so that an exam's can be named in any worker's form of it. */
  testEntries?(): Promise<EntryFinder>;
  /** A line of the product that asks whether a runner started it. */
  underTest?: RegExp;
  /** An example that is run as a test, in a file of any kind. */
  doctest?: RegExp;
  /** The target of a link that its documentation tool takes for a name in the code, in a Markdown page too. */
  symbolLink?: RegExp;
  /** The source files that `doctor` and mutants may break, to see that the checks notice. */
  breakable?: RegExp;

  manifests?: string[];
  isManifest?(path: string, change: ChangeFacts): boolean;
  /** The manifests that are read by field. `file` is tried on "FOLDER/NAME". Any change to another needs a person. */
  fields?: { file: RegExp; load(): Promise<ManifestReader> }[];
  /** Where a check's command finds a script by its name. */
  scriptFiles?: ScriptFile[];
  installed?: string[];
  isInstalled?(path: string, change: ChangeFacts): boolean;
  /** What its tools leave behind, as lines of a .gitignore. */
  clutter?: string[];
  /** What tells its build tools and runners how to run the tests. */
  settings?: string[];
  /** What its runners load without being asked, and what of that they load even from among the fixtures. */
  loaded?: string[];
  loadedFromFixtures?: RegExp;
  /** Settings that name code for the build or the runner to load: the first group of `named`, and `always`. */
  loaders?: { file: RegExp; named: RegExp; always?: string }[];
}

export interface SetupFile {
  path: string;
  /** What it asks for that is the user's, and what accepting that would allow. */
  asksFor(bytes: Buffer | undefined): { values: Record<string, string>; effect: string }[];
}

interface LanguageTools {
  /** Every sandbox is given these, where the host has them. */
  programs?: string[];
  /** Words of a command, each with the program whose version then goes on the receipt, if not the word itself. */
  versions?: [word: RegExp, program?: string][];
  /** Programs that take their commands from a file of the project. */
  recipes?: [program: RegExp, file: RegExp][];
  /** Each prints the program that really runs, then its version. No other is ever run outside a sandbox to ask. */
  questions?: [program: RegExp, args: string[]][];
  /** Version managers whose programs are shims, each with the variable that names its root. */
  managers?: Record<string, string>;
  pin?: Pin;
  /** The user's variables that choose a version, and those that name certificates. */
  variables?: string[];
  certificates?: string[];
  /** What Assay sets for a project's checks, and for a module's tests. */
  env?: { checks?: Record<string, string>; modules?: Record<string, string> };
  /** Where its compiler's cache goes by content: the variable that names it, and a command that fills it and runs no code. */
  buildCache?: { tool: string; variable: string; fill: string };
  /** Its part of the image that `init` builds. `words` are those of the policy's commands. */
  image?: ImagePart | ((files: ProjectFiles, words: string[]) => ImagePart | Promise<ImagePart>);
  builds?: ReusedBuild[];
  /** What it needs of /etc, none of it secret. */
  etc?: { named?: RegExp; paths?: string[] };
  /** Knows an installation by its layout. The program is in `folder`, which is in `prefix`. */
  installationOf?(place: { prefix: string; folder: string }): Installation | undefined;
  userPackages?(): Installation[];
  /** Asks its package managers for the user's own settings, so Assay knows no registry's address. */
  registries?(found: Registries): Promise<void>;
  /** Files of the project from which this setup command takes hosts or logins, which the user must accept first. */
  setupFiles?(setup: string): SetupFile[];
  /** Where packages go, commands that only fetch them, and the manifests that could make those build the source. */
  setup?: {
    folders?: RegExp;
    fetches: RegExp;
    manifests?: RegExp;
    usesSource?: RegExp;
    /** A command that installs links to the source, the lines that it reads there, and the scripts that could read more. */
    linking?: { command: RegExp; version: RegExp; scripts: RegExp };
    /** What a failed install prints that would crowd out the cause. */
    chatter?: RegExp;
  };
}

/** Debian packages, and further lines of a Containerfile. */
export interface ImagePart {
  packages?: string[];
  lines?: string[];
}

/** What a sandbox is given of the host: those of these parts that exist, variables, and further programs. */
export interface Installation {
  prefix: string;
  parts: string[];
  env?: Record<string, string>;
  programs?: string[];
}

export interface LanguageSyntax {
  /** For a person. */
  title: string;
  /** Each ending's tree-sitter grammar, which the build then ships. */
  grammars: Record<string, string>;
  outline(): Promise<(root: SyntaxNode) => Item[]>;
  /** For the tripwire. */
  assertions?(): Promise<(root: SyntaxNode, source: string, salt: Salt, grammar: string) => TestFile>;
  /** For a change's strength. */
  mutation?(): Promise<MutationRules>;
  /** For telling that an edit only adds to a test. */
  shapes?(): Promise<TestShapes>;
  /** Code that asks for a test to be skipped. */
  skips?: RegExp;
  /** Tests inside the product stand in an `if` with this in its condition. */
  inSourceMark?: string;
  /** Whether all test files run in one process. */
  sharesProcess?(change: ChangeFacts): boolean;
}

/** How a command or an import leads to a file, which a change may then not touch unseen. */
interface Loading {
  /** Programs that start the next word as a program, and those that run it as a script. Two words may name a wrapper. */
  wrappers?: RegExp;
  interpreters?: RegExp;
  /** Those of them for which `-c` only checks a file's syntax. */
  syntaxCheckers?: RegExp;
  /** Linters, formatters and compilers, which run none of the files that they are given. */
  readers?: RegExp;
  /** "PROGRAM FLAG", where the next word is a module to load. */
  takesModules?: RegExp;
  /** The manifest that names the product's entry points. It is among the `settings`. */
  entries?: { file: RegExp; namedIn(text: string): string[] };
  /** Variables, and files of a runner's settings, that name code to load. */
  variables?: RegExp;
  settings?: RegExp;
  /** A manifest of named scripts: the programs that run them, in this package or in each, and its keys that hold settings. */
  scripts?: { file: string; managers: RegExp; everyPackage: RegExp; nameIn(word: string): string; settings: string[] };
  /** What may follow a name to make it a file, and another way to read the name. */
  endings?: string[];
  otherStem?(name: string): string;
  isScript?(path: string, text: string): boolean;
  importsIn?(path: string, text: string): string[];
  /** The end of a module's path that an import leaves out. */
  moduleEnding?: RegExp;
  /** Runs before any module of its folder. */
  packageFile?: string;
  /** The module that tests may no longer get once this one is added. `namesake` is an old test file of the same stem. */
  rivalOf?(stem: string, namesake: string | undefined, change: ChangeFacts): string | undefined;
  /** Says how a new file would stand in for part of the runner, in words that complete "PATH …". */
  shadows?(change: ChangeFacts): (path: string) => string | undefined;
}

/** As much of a change as a language may ask about. */
export interface ChangeFacts {
  before: ReadonlyMap<string, unknown>;
  after: ReadonlyMap<string, unknown>;
  isTest(path: string): boolean;
  policy: {
    setup: { env: Record<string, string> };
    check: { run?: string; runner?: string; env: Record<string, string> }[];
  };
}
