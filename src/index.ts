// The library's front door. The package's exports map lets nothing else be imported.
export { AssayError } from './kernel/errors.ts';
export { VERSION } from './kernel/version.ts';
export { type LiveModule, liveModule } from './modules/library.ts';
