import type { Pages } from '../../lib/server/next-pages';

/** For tests of the API alone, which then need no build of the pages. */
export const noPages: Pages = {
  dev: false,
  start: async () => async (_request, response) =>
    void response.writeHead(501).end('This test server renders no pages.'),
};
