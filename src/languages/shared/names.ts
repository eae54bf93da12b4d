// The names that code takes from around it, read from its text: the arguments of a macro are never parsed.

/** Not a member, and not a function where it is defined. */
const BARE = /(?<![\w.]|->|::|\b(?:fn|fun|void) )/.source;

export function namesCalledIn(code: string): string[] {
  return withoutStrings(code).match(new RegExp(`${BARE}\\w+(?= ?!?\\(|![[{])`, 'g')) ?? [];
}

/** What it calls, and its types and constants. */
export function namesUsedIn(code: string): string[] {
  return [...namesCalledIn(code), ...(withoutStrings(code).match(new RegExp(`${BARE}[A-Z]\\w*`, 'g')) ?? [])];
}

function withoutStrings(code: string): string {
  return code.replace(/"(?:[^"\\]|\\.)*"/gs, '');
}
