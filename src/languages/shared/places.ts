/** Where the work is mounted in every sandbox. One fixed path keeps editable installs and workspace links right. */
export const WORKDIR = '/workspace';
export const SANDBOX_HOME = '/home/assay';
/** Where a check's sandbox has the hooks, and the folder that they write reports to. */
export const HOOKS = '/assay';
export const REPORTS = `${HOOKS}/out`;
/** Holds what setup installs and a language gives no place for. It exists only in sandboxes. */
export const TOOLS_FOLDER = '.assay/tools';
