/** How a project names the version of a program that it needs. */
export interface Pin {
  program: string;
  /** Files that hold only the version, and the program's name in asdf's and mise's files. */
  files: string[];
  toolName: RegExp;
  /** The number that a name such as `lts/iron` stands for. */
  versionOf?(alias: string): string | undefined;
  /** In the program's path or the policy's commands: a tool that reads the file by itself, in the project's folder. */
  followedBy?: RegExp;
  installed?: {
    /** Where version managers keep a folder for each version, and where in that the installation may lie. */
    folders(): string[];
    prefixes: string[];
    /** By folder, the names that came with it. What the user has added is theirs, and no repository can ask for it. */
    parts: Record<string, RegExp>;
  };
}

const SHARED_FILES = ['.tool-versions', 'mise.toml', '.mise.toml'];

export const pinFiles = ({ files }: Pin) => [...files, ...SHARED_FILES];

/** Only numbers are taken, so `lts/*`, `system` and a path name none. */
export function versionIn(pin: Pin, name: string, text: string): string | undefined {
  const lines = text.split('\n').map((line) => line.replace(/#.*/, '').match(/[^\s="',[\]]+/g) ?? []);
  const word = SHARED_FILES.includes(name)
    ? lines.find(([tool = '']) => pin.toolName.test(tool))?.[1]
    : lines.find((words) => words.length > 0)?.[0];
  return word && (/^(?:v|ruby-)?(\d+(?:\.\d+){0,2})(?:\.x)*$/.exec(word)?.[1] ?? pin.versionOf?.(word));
}

export const isWithin = (version: string, wanted: string) => `${version}.`.startsWith(`${wanted}.`);
