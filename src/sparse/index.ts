// `tfjs-aten/sparse`. Importing it brings sparse tensors into a bundle that reaches them only through methods or options.
import { enableSparse } from '../at/sparse/mode.js';

export * from '../at/sparse/index.js';

enableSparse();
