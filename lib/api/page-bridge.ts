/**
 * How a page reads the API while it is rendered: in-process, as the person who asked for the page.
 * Next bundles its own copy of every module, so the function is handed over on `globalThis`.
 */
export type Bridge = (requestId: string, path: string) => Promise<{ status: number; body: string }>;

export const BRIDGE = Symbol.for('headway.bridge');

/** Set by the server on each request for a page, over any value that the client sent. */
export const REQUEST_ID_HEADER = 'x-headway-request';
