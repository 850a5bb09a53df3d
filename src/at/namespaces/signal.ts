export * as windows from '../generated/namespaces/windows.js';
