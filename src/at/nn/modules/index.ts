// `torch.nn.modules`: the layers again, and the base classes and helpers that model code imports from its files.
export * from '../containers/index.js';
export * from '../layers/index.js';
export { Module } from '../module.js';
export * as batchnorm from './batchnorm.js';
export * as conv from './conv.js';
export * as instancenorm from './instancenorm.js';
export * as lazy from './lazy.js';
export * as module from './module.js';
export * as utils from './utils.js';
