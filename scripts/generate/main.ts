import { generateLoops } from './loops.js';

generateLoops();
