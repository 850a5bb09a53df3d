export type { GraphModule } from './module.js';
export { ExportedProgram, load } from './program.js';
