import '../index.js';

export { type At, at } from './at.js';
export { from_tfjs, to_tfjs } from './convert.js';
export { to_layer } from './layer.js';
export { type Lifted, type OverTfjs, lift } from './lift.js';
