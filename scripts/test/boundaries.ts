/** Checks the import rules of .dependency-cruiser.js. */
import { cruise, format } from 'dependency-cruiser';
import extractOptions from 'dependency-cruiser/config-utl/extract-depcruise-options';
import extractTsConfig from 'dependency-cruiser/config-utl/extract-ts-config';

const FOLDERS = ['app', 'lib'];

const options = await extractOptions('./.dependency-cruiser.js');
const { output: result } = await cruise(FOLDERS, options, undefined, { tsConfig: extractTsConfig('tsconfig.json') });
if (typeof result === 'string') throw new Error(result);

// With a TypeScript that it does not support, dependency-cruiser reads no file and finds nothing wrong.
const unread = FOLDERS.filter(
  (folder) =>
    !result.modules.some(
      ({ source, dependencies }) =>
        source.startsWith(`${folder}/`) && /\.tsx?$/.test(source) && dependencies.length > 0,
    ),
);
console.log((await format(result, { outputType: 'err-long' })).output);
if (unread.length > 0) console.error(`No module of ${unread.join(' or ')} was checked.`);
process.exitCode = unread.length + result.summary.violations.length > 0 ? 1 : 0;
