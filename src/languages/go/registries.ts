import { ask, type Registries } from '../shared/registries.ts';

export async function addRegistries(found: Registries): Promise<void> {
  const settings = await ask(['go', 'env', '-json', 'GOPROXY', 'GOSUMDB', 'GONOSUMDB', 'GONOPROXY']);
  const { GOPROXY, ...rest }: Record<string, string> = JSON.parse(settings || '{}');
  if (!GOPROXY) return;
  Object.assign(found.env, rest, { GOPROXY: GOPROXY.replace(/[^,|]+/g, (address) => found.allowOrMount(address)) });
  const [name = 'off', address] = rest.GOSUMDB?.split(' ') ?? [];
  if (name !== 'off') found.allow(address ?? `https://${name.split('+')[0]}`);
}
