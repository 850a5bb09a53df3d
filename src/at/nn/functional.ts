export * from '../generated/namespaces/nn.js';
export { multi_head_attention_forward } from './multi-head.js';
export { grouped_mm } from './grouped.js';
export { linear_cross_entropy } from './linear-loss.js';
