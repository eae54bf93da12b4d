import { type Digest, digestOf, sha256 } from '../../kernel/digest.ts';
import type { Store } from '../../kernel/store.ts';
import type { Files, StoredFile } from '../../kernel/tree.ts';
import { withUnixLineEnds } from '../../util/files.ts';
import { parseManifest } from '../formats/manifest.ts';
import { requireLocked } from '../formats/packages.ts';
import { MANIFEST_FILE } from '../names.ts';
import { type ModuleReason, moduleReason, reasonOf } from '../reason.ts';
import { claimFiles, implToolchainPath } from './claims.ts';
import type { Folder } from './folder.ts';
import { heldoutOf } from './heldout.ts';
import type { Artifact, Contract, ModulePair } from './identity.ts';
import { casesIn, interpret, type Module, runnableSource } from './module.ts';
import type { ModuleSources } from './sources.ts';

const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** A module as its folder had it at one moment, with the bytes that its ids were made from. */
export interface ModuleSnapshot extends Module {
  folder: string;
  heldoutFolder: string;
  ids: ModulePair;
  unbuilt: boolean;
  /** In no id, so never stored. */
  prose: Folder;
  bytes: ReadonlyMap<Digest, Buffer>;
}

export type ModuleReading = ModuleSnapshot | { faults: ModuleReason[] };

export function takeSnapshot(sources: ModuleSources | { faults: ModuleReason[] }): ModuleReading {
  if ('faults' in sources) return sources;
  try {
    return assemble(sources);
  } catch (error) {
    return { faults: [reasonOf(error)] };
  }
}

/** Puts the bytes that were hashed into the store, from where they are judged. */
export function storeSnapshot(store: Store, snapshot: ModuleSnapshot): ModulePair {
  for (const bytes of snapshot.bytes.values()) store.put(bytes);
  return { contract: store.putJson(snapshot.contract), artifact: store.putJson(snapshot.artifact) };
}

function assemble({ folder, files, heldoutFolder, heldout }: ModuleSources): ModuleReading {
  const bytes = new Map<Digest, Buffer>();
  const read = (digest: Digest) => bytes.get(digest) ?? Buffer.alloc(0);
  const keep = (from: Folder, path: string, isData: boolean): StoredFile => {
    const { bytes: raw = Buffer.alloc(0), executable = false } = from.get(path) ?? {};
    const content = isData ? tidy(raw) : raw;
    const digest = sha256(content);
    bytes.set(digest, content);
    return executable && !isData ? { digest, executable } : { digest };
  };
  const keepAll = (from: Folder, paths: string[], isData: (path: string) => boolean): Files =>
    Object.fromEntries(paths.map((path) => [path, keep(from, path, isData(path))]));

  const manifestFile = keep(files, MANIFEST_FILE, true);
  const source = { file: `${folder}/${MANIFEST_FILE}`, bytes: read(manifestFile.digest) };
  const manifest = parseManifest(source);
  const { sets, unbuilt, faults } = claimFiles(manifest, source, folder, [...files.keys()]);
  if (faults.length > 0) return { faults };

  const isJson = (path: string) => path.endsWith('.json');
  const contract: Contract = {
    format: 1,
    manifest: manifestFile,
    interface: keepAll(files, sets.interface, isJson),
    tests: keepAll(files, sets.tests, () => false),
    conformance: keepAll(files, sets.conformance, isJson),
    toolchain: keepAll(files, sets.toolchain, isJson),
    heldout: keepAll(heldout, [...heldout.keys()].sort(), (path) => path.endsWith('conformance.json')),
  };
  const isToolchain = (path: string) => path === implToolchainPath(manifest);
  const artifact: Artifact = { format: 1, files: keepAll(files, sets.impl, isToolchain) };
  const module = interpret(contract, artifact, read, folder);
  casesIn(module, contract.conformance, read, folder);
  requireLocked((path) => runnableSource(module, path, read, folder));
  const hidden = heldoutFaults(module, read, heldoutFolder);
  if (hidden.length > 0) return { faults: hidden };
  const ids = { contract: digestOf(contract), artifact: digestOf(artifact) };
  const prose = new Map([...files].filter(([path]) => sets.prose.includes(path)));
  return { ...module, folder, heldoutFolder, ids, unbuilt, prose, bytes };
}

function heldoutFaults(module: Module, read: (digest: Digest) => Buffer, folder: string): ModuleReason[] {
  const { tests, cases } = heldoutOf(module.contract);
  if (Object.keys(tests).length > 0 && Object.keys(module.contract.tests).length === 0) {
    const message = `${folder} holds files that are not cases, and the module has no tests for them to stand in for.`;
    const hint = 'Keep only JSON files of cases there.';
    return [moduleReason('unclaimed-file', message, { audience: 'person', hint })];
  }
  try {
    casesIn(module, cases, read, folder);
    return [];
  } catch (error) {
    return [reasonOf(error, { audience: 'person' })];
  }
}

/** A file that Assay itself reads has one id however an editor saved it: no byte-order mark, and LF line ends. */
export function tidy(bytes: Buffer): Buffer {
  const { length } = BYTE_ORDER_MARK;
  return withUnixLineEnds(BYTE_ORDER_MARK.equals(bytes.subarray(0, length)) ? bytes.subarray(length) : bytes);
}
