import type { Adapter } from '../adapter.ts';
import { Conversation } from './conversation.ts';

/** A command that speaks the Agent Client Protocol on its standard input and output. */
export function acpAdapter(plain: Adapter, model: string | undefined): Adapter {
  return {
    ...plain,
    needsModel: true,
    newSession(launch) {
      const conversation = new Conversation(launch.brief, model);
      return {
        ...plain.newSession(launch),
        begin: (input) => conversation.begin(input),
        readLine: (line) => conversation.readLine(line),
        end: () => conversation.end(),
      };
    },
  };
}
