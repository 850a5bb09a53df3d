export * as backcompat from './backcompat.js';
