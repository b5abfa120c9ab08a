/** The exit code of a rehearsal that got as far as needing the pages. No command uses it. */
export const NEEDS_PAGES = 75;
