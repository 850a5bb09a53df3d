// `tfjs-aten/sparse`. Importing it brings sparse tensors into a bundle that reaches them only through methods, options or files.
import { enableSparse } from '../at/sparse/mode.js';

export * from '../at/sparse/index.js';

enableSparse();
