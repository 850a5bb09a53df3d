export * from '../generated/namespaces/nn.js';
