import { serveMcp } from '../../server/mcp/server.ts';
import { checkedSettings, type PipelineSettings } from '../../server/pipelines.ts';
import { interruptSignal } from '../interrupt.ts';

export function mcp(flags: PipelineSettings): Promise<void> {
  return serveMcp(process.cwd(), checkedSettings(flags), interruptSignal());
}
