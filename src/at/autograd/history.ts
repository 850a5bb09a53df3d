import type { History } from '../core/history.js';
import { RuntimeError, type Tensor, check, isFloatingOrComplex } from '../core/index.js';
import { AccumulateGrad } from './accumulate.js';
import { is_grad_enabled, withGradMode } from './grad-mode.js';
import type { Edge, Node } from './node.js';
import { CopySlices, replayView } from './views.js';

declare module '../core/history.js' {
  interface History {
    /** Set by the user, on a leaf. */
    wantsGrad: boolean;
    grad: Tensor | null;
    node: Node | null;
    outputIndex: number;
    accumulator: Node | null;
    /** The tensor, itself no view, that this one is a view of. */
    base: Tensor | null;
    /** The version at which a view's `node` was right. */
    viewVersion: number;
    /** Why a view's history cannot be rewritten by an in-place op. */
    restriction: 'madeWithoutGrad' | 'oneOfSeveral' | 'ofCustomFunction' | null;
  }
}

export function historyOf(tensor: Tensor): History {
  return (tensor.history ??= {
    wantsGrad: false,
    grad: null,
    node: null,
    outputIndex: 0,
    accumulator: null,
    base: null,
    viewVersion: 0,
    restriction: null,
  });
}

export function requiresGrad({ history }: Tensor): boolean {
  if (history === null) return false;
  return history.wantsGrad || history.node !== null || (history.base !== null && requiresGrad(history.base));
}

export function setRequiresGrad(tensor: Tensor, wanted: boolean): void {
  check(
    !wanted || isFloatingOrComplex(tensor.dtype),
    'Only Tensors of floating point and complex dtype can require gradients',
  );
  historyOf(tensor).wantsGrad = wanted;
}

export function setGradFn(tensor: Tensor, node: Node, outputIndex: number): void {
  const history = historyOf(tensor);
  const retainer = history.node?.retainers?.get(history.outputIndex);
  if (retainer === tensor) {
    history.node?.retainers?.delete(history.outputIndex);
    (node.retainers ??= new Map()).set(outputIndex, tensor);
  }
  history.node = node;
  history.outputIndex = outputIndex;
  history.viewVersion = tensor.counter.version;
}

/** The tensor's `grad_fn`. A view whose base was written to since gets a new one, which leads to the base's. */
export function gradFnOf(tensor: Tensor): Node | null {
  const { history } = tensor;
  if (history === null) return null;
  const { base } = history;
  if (base !== null && history.viewVersion !== tensor.counter.version && requiresGrad(base)) {
    checkRestriction(history, 'its base or another view of its base has been modified inplace');
    const replayed = historyOf(withGradMode(true, () => replayView(base, tensor, base)));
    setGradFn(tensor, replayed.node as Node, replayed.outputIndex);
  }
  return history.node;
}

/** Where the tensor's gradient goes, if anywhere. */
export function edgeOf(tensor: Tensor): Edge | null {
  const { history } = tensor;
  if (history === null) return null;
  const node = gradFnOf(tensor);
  if (node !== null) return { node, index: history.outputIndex };
  if (!history.wantsGrad) return null;
  const accumulator = (history.accumulator ??= new AccumulateGrad(tensor));
  // A leaf can change shape or dtype between steps, through `data`.
  accumulator.outputs = [tensor];
  return { node: accumulator, index: 0 };
}

export function markViews(views: Tensor | Tensor[], source: Tensor): void {
  const inherited = source.history?.restriction ?? null;
  const isSeveral = Array.isArray(views);
  let restriction = inherited;
  if (inherited === null && requiresGrad(source)) {
    restriction = is_grad_enabled() ? (isSeveral ? 'oneOfSeveral' : null) : 'madeWithoutGrad';
  }
  for (const view of isSeveral ? views : [views]) {
    const history = historyOf(view);
    history.base = source.history?.base ?? source;
    history.viewVersion = view.counter.version;
    history.restriction = restriction;
  }
}

function checkRestriction({ restriction, node, outputIndex }: History, change: string): void {
  if (restriction === null) return;
  if (restriction === 'madeWithoutGrad') {
    throw new RuntimeError(
      `A view was created in no_grad mode and ${change} with grad mode enabled. Given that this use case is ` +
        'ambiguous and error-prone, it is forbidden. You can clarify your code by moving both the view and the ' +
        "inplace either both inside the no_grad block (if you don't want the inplace to be tracked) or both outside " +
        '(if you want the inplace to be tracked).',
    );
  }
  throw new RuntimeError(
    `Output ${outputIndex} of ${node?.forwardName} is a view and ${change}. ` +
      (restriction === 'oneOfSeveral'
        ? 'This view is the output of a function that returns multiple views. Such functions do not allow the output ' +
          'views to be modified inplace. You should replace the inplace operation by an out-of-place one.'
        : 'This view was created inside a custom Function (or because an input was returned as-is) and the autograd ' +
          'logic to handle view+inplace would override the custom backward associated with the custom Function, ' +
          'leading to incorrect gradients. This behavior is forbidden. You can fix this by cloning the output of the ' +
          'custom Function.'),
  );
}

/** Refuses a recorded in-place op that would lose a gradient. */
export function checkInplace(tensor: Tensor): void {
  const { history } = tensor;
  if (history === null) return;
  if (history.base !== null) {
    checkRestriction(history, 'is being modified inplace');
    check(
      !requiresGrad(tensor) || gradFnOf(history.base) !== null,
      'a view of a leaf Variable that requires grad is being used in an in-place operation.',
    );
  }
  check(
    !requiresGrad(tensor) || gradFnOf(tensor) !== null,
    'a leaf Variable that requires grad is being used in an in-place operation.',
  );
}

/** Makes an in-place op the latest step of the tensor that it wrote, or of that view's base. */
export function rebaseHistory(tensor: Tensor, node: Node): void {
  const base = tensor.history?.base;
  if (!base) return setGradFn(tensor, node, 0);
  setGradFn(base, new CopySlices(base, edgeOf(base), tensor, node), 0);
}
