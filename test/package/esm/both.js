// Imports and requires each entry named on the command line, and prints those that differ.
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const differing = [];
for (const specifier of process.argv.slice(2)) {
  const [required, imported] = [require(specifier), await import(specifier)];
  if (Object.keys(imported).some((name) => !Object.is(required[name], imported[name]))) differing.push(specifier);
}
console.log(differing);
