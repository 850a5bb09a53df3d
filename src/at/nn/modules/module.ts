export * from '../global-hooks.js';
export { Module } from '../module.js';
