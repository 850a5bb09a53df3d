/** Always false: code runs as it is written. */
export const is_compiling = (): boolean => false;

export { is_compiling as is_dynamo_compiling, is_compiling as is_exporting };
export { script as allow_in_graph, script as disable } from './jit.js';
