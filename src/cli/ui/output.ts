const JSON_FORMAT = 1;

export interface Reporting {
  json?: boolean;
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** For progress and warnings, which must stay out of a pipe's data. */
export function printAside(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** With --json, standard output holds `data` alone. Otherwise it holds the words. */
export function report(options: Reporting, data: object, words: () => string): void {
  print(options.json ? JSON.stringify({ format: JSON_FORMAT, ...data }, null, 2) : words());
}
