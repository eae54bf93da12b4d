import type { Service } from '../../kernel/policy/services.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { serverMissing, versionOf } from '../../sandbox/services/instance.ts';
import { type DoctorNote, ok } from './finding.ts';

/** Whether its server is there. The baseline then starts it. */
export async function examineService(service: Service, sandbox: Sandbox, signal?: AbortSignal): Promise<DoctorNote> {
  const [version] = await versionOf(service, { sandbox, signal });
  if (service.kind && !version) throw serverMissing(service.name, service.kind, sandbox);
  return ok(`${service.name}: ${version?.join(' ') ?? service.run}`);
}
