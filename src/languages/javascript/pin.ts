import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Pin } from '../shared/pin.ts';

const LONG_TERM = 'argon boron carbon dubnium erbium fermium gallium hydrogen iron jod krypton'.split(' ');

export const nodePin: Pin = {
  program: 'node',
  files: ['.nvmrc', '.node-version'],
  toolName: /^node(js)?$/,
  versionOf(alias) {
    const index = LONG_TERM.indexOf(alias.toLowerCase().replace(/^lts[/-]/, ''));
    return index < 0 ? undefined : String(4 + 2 * index);
  },
  installed: {
    folders() {
      const { env } = process;
      const home = (path: string) => join(homedir(), path);
      const data = env.XDG_DATA_HOME ?? home('.local/share');
      return [
        join(env.NVM_DIR ?? home('.nvm'), 'versions/node'),
        join(env.XDG_CONFIG_HOME ?? home('.config'), 'nvm/versions/node'),
        join(env.FNM_DIR ?? join(data, 'fnm'), 'node-versions'),
        home('.fnm/node-versions'),
        join(env.VOLTA_HOME ?? home('.volta'), 'tools/image/node'),
        join(env.NODENV_ROOT ?? home('.nodenv'), 'versions'),
        join(env.ASDF_DATA_DIR ?? home('.asdf'), 'installs/nodejs'),
        join(env.MISE_DATA_DIR ?? join(data, 'mise'), 'installs/node'),
        join(env.N_PREFIX ?? '/usr/local', 'n/versions/node'),
      ];
    },
    prefixes: ['.', 'installation'],
    parts: {
      bin: /^(node|np[mx]|corepack)$/,
      lib: /\.so[.\d]*$/,
      'lib/node_modules': /^(npm|corepack)$/,
      include: /^node$/,
    },
  },
};
