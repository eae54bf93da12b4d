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
import { own } from '../values.ts';
import { implToolchainPath } from './claims.ts';
import type { Artifact, Contract, ModulePair } from './identity.ts';

export type ReadBytes = (digest: Digest) => Uint8Array;

/** A contract and an implementation, understood. */
export interface Module {
  contract: Contract;
  artifact: Artifact;
  manifest: Manifest;
  interface: Interface;
  toolchain: ModuleToolchain;
}

/** `folder` only names the files in a fault. */
export function interpret(contract: Contract, artifact: Artifact, read: ReadBytes, folder = ''): Module {
  const manifest = parseManifest({ file: posix.join(folder, MANIFEST_FILE), bytes: read(contract.manifest.digest) });
  const sourceOf = (files: Files, path: string | undefined) =>
    path === undefined ? undefined : sourcesOf(files, [path], read, folder)[0];
  const face = sourceOf(contract.interface, mainFile(contract.interface, 'interface.json'));
  if (!face) {
    const file = posix.join(folder, MANIFEST_FILE);
    throw new AssayError('bad-file', `${file}: contract.interface must match interface.json.`, { at: { file } });
  }
  // The contract's word is the last.
  const toolchains = [
    sourceOf(artifact.files, implToolchainPath(manifest)),
    sourceOf(contract.toolchain, mainFile(contract.toolchain, 'toolchain.json')),
  ].map((source) => source && parseToolchain(source));
  const toolchain = settleToolchain(Object.assign({}, ...toolchains), Object.keys(artifact.files));
  return { contract, artifact, manifest, interface: parseInterface(face), toolchain };
}

export function loadModule(store: Store, pair: ModulePair): Module {
  return interpret(store.getJson(pair.contract), store.getJson(pair.artifact), (digest) => store.get(digest));
}

export function casesIn(module: Module, files: Files, read: ReadBytes, folder = ''): Conformance[] {
  const sources = sourcesOf(files, Object.keys(files), read, folder);
  return sources.map((source) => parseConformance(source, module.interface));
}

/** What the implementation may see when it runs. Cases and held-out tests stay outside. */
export function runnableFiles({ contract, artifact }: Module): Files {
  return { [MANIFEST_FILE]: contract.manifest, ...contract.interface, ...contract.toolchain, ...artifact.files };
}

/** A set may hold more than the file that Assay reads, such as a package.json beside the toolchain. */
function mainFile(files: Files, usualName: string): string | undefined {
  const json = Object.keys(files).filter(
    (path) => path.endsWith('.json') && !/(^|\/)package(-lock)?\.json$/.test(path),
  );
  return json.find((path) => posix.basename(path) === usualName) ?? (json.length === 1 ? json[0] : undefined);
}

function sourcesOf(files: Files, paths: string[], read: ReadBytes, folder: string): SourceFile[] {
  return paths.flatMap((path) => {
    const found = own(files, path);
    return found ? [{ file: posix.join(folder, path), bytes: read(found.digest) }] : [];
  });
}
