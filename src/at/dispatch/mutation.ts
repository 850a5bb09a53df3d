import { type Backward, zeroGradient } from '../autograd/derivative.js';
import { is_grad_enabled, withGradMode } from '../autograd/grad-mode.js';
import { checkInplace, historyOf, rebaseHistory, requiresGrad } from '../autograd/history.js';
import { OpNode } from '../autograd/op-node.js';
import {
  Flag,
  type Shape,
  type Tensor,
  aliasOf,
  applyFlags,
  check,
  checkCanCast,
  checkNoInternalOverlap,
  contiguousStrides,
  copyOf,
  formatShape,
  isFloatingOrComplex,
  numelOf,
  prims,
  safeFrom,
  sameShape,
  warn,
} from '../core/index.js';
import { repoint } from '../memory/index.js';
import { compute } from './compute.js';
import type { Overload } from './overload.js';
import type { Arguments } from './signature.js';

/** An in-place result must have the shape of the tensor that it is written to. */
export function checkResultShape(target: Tensor, sizes: Shape): void {
  check(
    sameShape(target.sizes, sizes),
    () => `output with shape ${formatShape(target.sizes)} doesn't match the broadcast shape ${formatShape(sizes)}`,
  );
}

/** Copies `source`, which broadcasts, so that `target` shows its values. Either may be a conjugate or negative view. */
export function overwrite(target: Tensor, source: Tensor): void {
  const isLazy = source.flags & (Flag.conjugate | Flag.negative);
  prims.copy(target, isLazy ? copyOf(source) : safeFrom(target, source));
  applyFlags(target, target.flags);
}

function checkWriteBack(target: Tensor, result: Tensor): void {
  checkNoInternalOverlap(target);
  checkResultShape(target, result.sizes);
  checkCanCast(result.dtype, target.dtype);
}

function mutate({ definition }: Overload, args: Arguments, self: Tensor): void {
  const result = definition.forward(args, self) as Tensor;
  if (result !== self) {
    checkWriteBack(self, result);
    overwrite(self, result);
  }
  self.counter.version++;
}

export function callInplace(overload: Overload, args: Arguments, isRecorded: boolean): Tensor {
  const { definition, schema } = overload;
  const self = args[schema.selfName] as Tensor;
  if (isRecorded) checkInplace(self);
  if (schema.aliases) return becomeView(overload, args, self, isRecorded);
  if (!isRecorded) {
    mutate(overload, args, self);
  } else if (definition.backward === undefined) {
    // The body's ops may save their input, so they get a copy that the write leaves alone.
    const result = definition.forward({ ...args, [schema.selfName]: self.clone() }, undefined) as Tensor;
    checkWriteBack(self, result);
    self.copy_(result);
  } else if (!isFloatingOrComplex(self.dtype) || (definition.backward === null && !requiresGrad(self))) {
    withGradMode(false, () => mutate(overload, args, self));
  } else {
    const backward = definition.backward ?? { [schema.selfName]: zeroGradient };
    const inputNames = definition.backward === null ? [schema.selfName] : schema.tensorNames;
    const node = OpNode.record(
      overload.nodeName(args),
      backward as Backward<Arguments, unknown>,
      args,
      inputNames,
      self,
    );
    withGradMode(false, () => mutate(overload, args, self));
    rebaseHistory(self, node);
    node.saveResult(self);
  }
  return self;
}

/** The in-place form of a view op, such as `squeeze_`, changes the tensor's geometry and none of its memory. */
function becomeView(overload: Overload, args: Arguments, self: Tensor, isRecorded: boolean): Tensor {
  const before = aliasOf(self);
  before.history = self.history && { ...self.history };
  const view = compute(overload, { ...args, [overload.schema.selfName]: before }, isRecorded) as Tensor;
  repoint(self, view);
  self.counter.version++;
  if (isRecorded) {
    const { node, outputIndex } = historyOf(view);
    Object.assign(historyOf(self), { node, outputIndex, viewVersion: self.counter.version });
  }
  return self;
}

/** Gives a tensor a shape and dense strides, lengthening its storage if need be. */
export function resize(tensor: Tensor, sizes: Shape, strides: Shape = contiguousStrides(sizes)): void {
  const numel = numelOf(sizes);
  if (numel > 0) tensor.storage.grow((tensor.offset + numel) * tensor.dtype.itemsize);
  tensor.sizes = sizes;
  tensor.strides = strides;
}

export function callWithOut(overload: Overload, args: Arguments, isRecorded: boolean): unknown {
  const { definition, name } = overload;
  const outs = [args.out].flat() as Tensor[];
  check(
    !isRecorded && !(is_grad_enabled() && outs.some(requiresGrad)),
    `${name}(): functions with out=... arguments don't support automatic differentiation, but one of the arguments requires grad.`,
  );
  definition.checkOut?.(args, args.out);
  // A factory makes what `out` holds.
  const inputs = overload.schema.isFactory ? { ...args, dtype: args.dtype ?? outs[0].dtype } : args;
  const results = [compute(overload, inputs, false)].flat() as Tensor[];
  check(outs.length === results.length, `${name}(): expected ${results.length} tensors in out, but got ${outs.length}`);
  results.forEach((result, position) => {
    const out = outs[position];
    checkNoInternalOverlap(out);
    if (definition.castsToOut) return checkCanCast(result.dtype, out.dtype);
    check(
      out.dtype === result.dtype,
      () => `Expected out tensor to have dtype ${result.dtype.cppName}, but got ${out.dtype.cppName} instead`,
    );
  });
  results.forEach((result, position) => {
    const out = outs[position];
    if (!sameShape(out.sizes, result.sizes)) {
      if (out.numel() > 0) warnOfResize(out, result);
      resize(out, result.sizes);
    }
    overwrite(out, result);
    out.counter.version++;
  });
  return Array.isArray(args.out) ? outs : args.out;
}

function warnOfResize(out: Tensor, result: Tensor): void {
  warn(
    `An output with one or more elements was resized since it had shape ${formatShape(out.sizes)}, which does not ` +
      `match the required output shape ${formatShape(result.sizes)}. This behavior is deprecated, and in a future ` +
      'PyTorch release outputs will not be resized unless they have zero elements. You can explicitly reuse an out ' +
      'tensor t by resizing it, inplace, to zero elements with t.resize_(0).',
  );
}
