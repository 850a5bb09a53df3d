export { LazyModuleMixin } from '../lazy.js';
