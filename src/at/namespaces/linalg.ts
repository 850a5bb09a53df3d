export { LinAlgError } from '../core/errors.js';
export * from '../generated/namespaces/linalg.js';
