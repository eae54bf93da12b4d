/** What a runner said of one file. */
export interface Reported {
  path: string;
  text: string;
  names: string[];
  /** The report named no file, or no test. A class name or a linter's line can lead to the product as well. */
  isDoubtful: boolean;
}

export const TESTLIKE = /(^|[/._-])(tests?|testing|specs?|checks?|e2e)([/._-]|$)/i;
export const IN_SOURCES = /(^|\/)(src|lib|app|include)\//;

export const titleOf = (name: string) => (name.split(' > ').at(-1) ?? '').replace(/[[(].*/s, '');
