import { posix } from 'node:path';
import type { Digest } from '../../kernel/digest.ts';
import type { Store } from '../../kernel/store.ts';
import type { Files } from '../../kernel/tree.ts';
import { AssayError } from '../../util/errors.ts';
import { type Conformance, parseConformance } from '../formats/conformance.ts';
import { type Interface, parseInterface } from '../formats/interface.ts';
import type { SourceFile } from '../formats/json.ts';
import { type Manifest, parseManifest } from '../formats/manifest.ts';
import { type ModuleToolchain, parseToolchain, settleToolchain } from '../formats/toolchain.ts';
import { MANIFEST_FILE } from '../names.ts';
import { implToolchainPath } from './claims.ts';
import type { Artifact, Calls, Contract, Linked } from './identity.ts';

export type ReadBytes = (digest: Digest) => Uint8Array;

/** A contract and an implementation, understood. */
export interface Module {
  contract: Contract;
  artifact: Artifact;
  manifest: Manifest;
  interface: Interface;
  toolchain: ModuleToolchain;
  calls?: Calls;
}

/** `folder` only names the files in a fault. */
export function interpret(contract: Contract, artifact: Artifact, read: ReadBytes, folder = ''): Module {
  const file = posix.join(folder, MANIFEST_FILE);
  const manifest = parseManifest({ file, bytes: read(contract.manifest.digest) });
  const sourceOf = (files: Files, path?: string) => sourcesOf(files, read, folder, (one) => one === path)[0];
  const face = sourceOf(contract.interface, mainFile(contract.interface, 'interface.json'));
  if (!face)
    throw new AssayError('bad-file', `${file}: contract.interface must match interface.json.`, { at: { file } });
  // The contract's word is the last.
  const toolchains = [
    sourceOf(artifact.files, implToolchainPath(manifest)),
    sourceOf(contract.toolchain, mainFile(contract.toolchain, 'toolchain.json')),
  ].map((source) => source && parseToolchain(source));
  const toolchain = settleToolchain(Object.assign({}, ...toolchains), Object.keys(artifact.files));
  return { contract, artifact, manifest, interface: parseInterface(face), toolchain };
}

export function loadModule(store: Store, { contract, artifact, calls }: Linked): Module {
  const module = interpret(store.getJson(contract), store.getJson(artifact), (digest) => store.get(digest));
  return { ...module, calls: calls && store.getJson(calls) };
}

export function casesIn(module: Module, files: Files, read: ReadBytes, folder = ''): Conformance[] {
  const sources = sourcesOf(files, read, folder, () => true);
  return sources.map((source) => parseConformance(source, module.interface));
}

/** What the implementation may see when it runs. Cases and held-out tests stay outside. */
export function runnableFiles({ contract, artifact }: Module): Files {
  return { [MANIFEST_FILE]: contract.manifest, ...contract.interface, ...contract.toolchain, ...artifact.files };
}

/** One of those files. `folder` only names it in a fault. */
export function runnableSource(module: Module, path: string, read: ReadBytes, folder: string): SourceFile | undefined {
  return sourcesOf(runnableFiles(module), read, folder, (one) => one === path)[0];
}

/** A set may hold more than the file that Assay reads, such as a package.json beside the toolchain. */
function mainFile(files: Files, usualName: string): string | undefined {
  const isPackageFile = (path: string) => /(^|\/)(package(-lock)?|tsconfig)\.json$/.test(path);
  const json = Object.keys(files).filter((path) => path.endsWith('.json') && !isPackageFile(path));
  return json.find((path) => posix.basename(path) === usualName) ?? (json.length === 1 ? json[0] : undefined);
}

function sourcesOf(files: Files, read: ReadBytes, folder: string, isWanted: (path: string) => boolean): SourceFile[] {
  const wanted = Object.entries(files).filter(([path]) => isWanted(path));
  return wanted.map(([path, { digest }]) => ({ file: posix.join(folder, path), bytes: read(digest) }));
}
