export { ModuleDict, ParameterDict } from './dicts.js';
export { type Child, ModuleList, ParameterList } from './lists.js';
export { Sequential } from './sequential.js';
