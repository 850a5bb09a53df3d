import { type Layout, NotImplementedError, type Tensor, sparse_coo, strided } from '../core/index.js';
import type { Entries } from './entries.js';

/** How an op treats sparse tensors. */
export interface Rule<Args = never> {
  /** Takes the place of the op's body. It may write to `target`, the dense receiver of an in-place call. */
  forward(args: Args, target: Tensor | undefined): Tensor | Entries;
  /** Whether autograd follows the body, which then reads entries with `tracked`. Otherwise the op keeps its derivative. */
  readonly isComposite: boolean;
}

export type Rules = Readonly<Record<string, Rule>>;

export interface Unary {
  readonly self: Tensor;
}

export const kernel = <Args = Unary>(forward: Rule<Args>['forward']): Rule<Args> => ({ forward, isComposite: false });
export const composite = <Args = Unary>(forward: Rule<Args>['forward']): Rule<Args> => ({ forward, isComposite: true });

/** The same rule for each of some ops, whose names are separated by spaces. */
export function each(names: string, ruleFor: (name: string) => Rule): Rules {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, ruleFor(name)]));
}

/** How PyTorch's errors spell a layout. */
export function layoutName(layout: Layout): string {
  if (layout === strided) return 'Strided';
  return layout === sparse_coo ? 'Sparse' : `Sparse${layout.name.at(-3)?.toUpperCase()}${layout.name.slice(-2)}`;
}

export function unsupported(name: string, { layout }: Tensor): NotImplementedError {
  const backend = layout === strided ? 'CPU' : layout === sparse_coo ? 'SparseCPU' : 'SparseCsrCPU';
  return new NotImplementedError(
    `Could not run 'aten::${name}' with arguments from the '${backend}' backend. This could be because the operator ` +
      "doesn't exist for this backend, or was omitted during the selective/custom build process (if using custom build).",
    layout === strided ? 'call to_sparse() first' : 'call to_dense() first',
  );
}
