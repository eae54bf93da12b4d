import type { AgentSettings } from '../kernel/policy/agents.ts';
import { programsIn } from '../util/shell.ts';
import type { Adapter } from './adapter.ts';
import { type Account, clientVariables, fromVariable, isOn, openAccount } from './provider/account.ts';
import { APIS } from './provider/apis.ts';

const CLAIM_LENGTH = 4000;
const VERTEX_SWITCH = 'GOOGLE_GENAI_USE_VERTEXAI';

/** Any program. What it prints is its transcript, and the end of that is its claim. */
export function commandAdapter(name: string, command: string[], settings: AgentSettings): Adapter {
  const account = accountFor(name, settings);
  const env = { ...(account && clientVariables(account.api)), ...(settings.model && { ASSAY_MODEL: settings.model }) };
  return {
    programs: programsIn(command.join(' ')),
    account,
    newSession() {
      let tail = '';
      return {
        command,
        env,
        readLine(text) {
          tail = `${tail}\n${text}`.slice(-CLAIM_LENGTH);
          return [
            { kind: 'output', text },
            { kind: 'claim', text: tail },
          ];
        },
      };
    },
  };
}

function accountFor(name: string, settings: AgentSettings): Account | undefined {
  if (!settings.provider && !settings.base_url && !settings.key_env) return undefined;
  const api = APIS[settings.provider ?? 'openai'];
  return openAccount(name, api, settings, {
    fromEnvironment: () => fromVariable(api.keyVariable, api.keyHeaders),
    otherAccount: () => (api === APIS.gemini && isOn(process.env[VERTEX_SWITCH]) ? VERTEX_SWITCH : undefined),
    hint: `Set ${api.keyVariable}.`,
  });
}
