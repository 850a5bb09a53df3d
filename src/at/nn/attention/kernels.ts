import { type Synchronous, checkAssertion, runBlock, typeName } from '../../core/index.js';

/** The algorithms that PyTorch has for `scaled_dot_product_attention`. */
export const SDPBackend = Object.freeze({
  ERROR: 'SDPBackend.ERROR',
  MATH: 'SDPBackend.MATH',
  FLASH_ATTENTION: 'SDPBackend.FLASH_ATTENTION',
  EFFICIENT_ATTENTION: 'SDPBackend.EFFICIENT_ATTENTION',
  CUDNN_ATTENTION: 'SDPBackend.CUDNN_ATTENTION',
  OVERRIDEABLE: 'SDPBackend.OVERRIDEABLE',
} as const);
export type SDPBackend = (typeof SDPBackend)[keyof typeof SDPBackend];

type Block<Result> = () => Synchronous<Result>;

/** Checks the backends and runs `body`. They differ only in speed, and attention chooses its own algorithm here. */
export function sdpa_kernel<Result>(
  backends: SDPBackend | readonly SDPBackend[],
  ...rest: [body: Block<Result>] | [set_priority: boolean | { set_priority: boolean }, body: Block<Result>]
): Result {
  checkAssertion(
    [backends].flat().every((backend) => Object.values(SDPBackend).includes(backend)),
    () => `Backend must be an instance of SDPBackend or a list of SDPBackend instances, got ${typeName(backends)}`,
  );
  return runBlock('sdpa_kernel', rest.at(-1) as Block<Result>, (block) => block());
}
