// `import * as F from 'tfjs-aten/nn/functional'`. Unlike `const F = nn.functional`, it lets a bundler drop what is unused.
import './index.js';

export * from './at/nn/functional.js';
