import { serveMcp } from '../../server/mcp/server.ts';
import type { PipelineSettings } from '../../server/pipelines.ts';
import { interruptSignal } from '../interrupt.ts';
import { checkedSettings } from './settings.ts';

export function mcp(flags: PipelineSettings): Promise<void> {
  return serveMcp(process.cwd(), checkedSettings(flags), interruptSignal());
}
