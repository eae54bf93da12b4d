/** A file of named scripts, such as a package's manifest. */
export interface ScriptFile {
  /** Its name, and the programs that run its scripts. */
  file: RegExp;
  callers: RegExp;
  /** Each script's text, by name. It throws where the file cannot be read. */
  read(text: string): Map<string, string>;
  withScripts(text: string, scripts: [name: string, text: string][]): string;
}

export function scriptsInJson(key: string): Pick<ScriptFile, 'read' | 'withScripts'> {
  return {
    read: (text) =>
      new Map(Object.entries(JSON.parse(text)[key] ?? {}).map(([name, script]) => [name, JSON.stringify(script)])),
    withScripts(text, scripts) {
      const manifest = JSON.parse(text);
      const added = Object.fromEntries(scripts.map(([name, script]) => [name, JSON.parse(script)]));
      return `${JSON.stringify({ ...manifest, [key]: { ...manifest[key], ...added } }, null, 2)}\n`;
    },
  };
}
