interface Handle {
  ref?(): unknown;
  unref?(): unknown;
}

/** For child processes and their streams. With false, they no longer keep this process from ending. */
export function keepingAlive(...handles: (object | null | undefined)[]): (isWanted: boolean) => void {
  // A stream that has closed would wait, with a listener for each call, to be connected again.
  const isOpen = (handle: unknown): handle is Handle => !!handle && !(handle as { destroyed?: boolean }).destroyed;
  return (isWanted) => {
    for (const handle of handles) if (isOpen(handle)) handle[isWanted ? 'ref' : 'unref']?.();
  };
}
