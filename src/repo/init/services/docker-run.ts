// The containers that a script starts by hand.
import type { Container } from './compose.ts';

const RUN = /\b(?:docker|podman) (?:container )?run ([^\n;&|]*)/g;
const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;
/** The options that take no value. */
const SWITCH = /^(-[ditP]+|--(rm|detach|init|interactive|tty|privileged|read-only|publish-all|replace))$/;

export function startedByHand(script: string): Container[] {
  return [...script.replaceAll('\\\n', ' ').matchAll(RUN)].flatMap(([, rest = '']) => {
    const words = (rest.match(WORD) ?? [])
      .map((word) => word.replace(/(["'])(.*?)\1/g, '$2'))
      .filter((word) => !SWITCH.test(word))
      .flatMap((word) => /^(--[\w-]+)=(.*)/.exec(word)?.slice(1) ?? word);
    // What is left comes in pairs, up to the image.
    const at = words.findIndex((word, index) => index % 2 === 0 && !word.startsWith('-'));
    const valuesOf = (option: RegExp) => words.slice(1, at).filter((_, index) => option.test(words[index] ?? ''));
    const [image, ports] = [words[at], valuesOf(/^(-[dit]*p|--publish)$/)];
    const env = Object.fromEntries(
      valuesOf(/^(-e|--env)$/)
        .map((pair) => pair.split(/=(.*)/, 2))
        .filter(([, value]) => value),
    );
    // One that publishes no port serves no test, and may well be a client.
    return image && ports.length > 0 ? { name: '', image, env, ports } : [];
  });
}
