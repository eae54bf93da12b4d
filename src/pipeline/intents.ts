import type { Level } from './levels.ts';

/** An intent supplies defaults, and no code. */
export interface Intent {
  name: string;
  level: Level;
  language: 'PYTHON' | 'SHELL';
}

const BY_LEVEL: Record<string, string>[] = [
  {
    proc: 'transform validate filter flag sort join list.filter list.map list.reduce tab.pivot tab.aggregate',
    math: 'stats arithmetic sum aggregate',
    ml: 'score classify vec.search',
    sec: 'hash.sha2 mask.pii encrypt.aes decrypt.aes',
    text: 'generate format extract parse.json parse.csv',
    sys: 'env.read',
  },
  { io: 'read fetch net_get fs_read db_query' },
  { io: 'write fs_write db_write' },
  { io: 'net_post send', ml: 'infer.text infer.vision vec.embed agent.handshake', text: 'summarize' },
  { sys: 'shell pkg.install' },
];

export const INTENTS: readonly Intent[] = BY_LEVEL.flatMap((groups, level) => {
  const defaults = { level: level as Level, language: level === 4 ? 'SHELL' : 'PYTHON' } as const;
  return Object.entries(groups).flatMap(([group, names]) =>
    names.split(' ').map((name) => ({ name: `std.${group}.${name}`, ...defaults })),
  );
});

const BY_NAME = new Map(INTENTS.map((intent) => [intent.name, intent]));

export function findIntent(name: string): Intent | undefined {
  return BY_NAME.get(name);
}

/** The level of a node with no tag. To ask a model is to use the network, whatever the intent. */
export function defaultLevel(intent: Intent | undefined, language: string): Level {
  return intent?.level || (language === 'MODEL' ? 1 : 0);
}
