export * from './containers/index.js';
export { deepcopy } from './deepcopy.js';
export * as functional from './functional.js';
export * as init from './init.js';
export * from './layers/index.js';
export { type AnyModule, type Layer, Module } from './module.js';
export { Buffer, Parameter } from './parameter.js';
export type { IncompatibleKeys, StateDict } from './state.js';
export * as utils from './utils/index.js';
