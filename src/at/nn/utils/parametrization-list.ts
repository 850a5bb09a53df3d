import { no_grad } from '../../autograd/grad-mode.js';
import {
  NotImplementedError,
  Tensor,
  check,
  checkValue,
  formatSize,
  keepNames,
  sameShape,
  typeName,
} from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { ModuleList } from '../containers/lists.js';
import { itemsOf, ownState } from '../members.js';
import type { Module } from '../module.js';
import { Parameter } from '../parameter.js';

/** A module that computes a tensor. With `right_inverse`, it says which originals give a wanted one. */
export interface Parametrization extends Module {
  forward(...originals: Tensor[]): Tensor;
  right_inverse?(value: Tensor): Tensor | Tensor[];
}

/** What `right_inverse` gives, or the value itself where there is none. */
export function inverseIfAny(step: Parametrization, value: Tensor): unknown {
  try {
    return step.right_inverse ? step.right_inverse(value) : value;
  } catch (error) {
    if (error instanceof NotImplementedError) return value;
    throw error;
  }
}

/** Checks that `after` has the dtype and shape of `before`. `complain` is given the property and its two values. */
export function checkAlike(
  before: Tensor,
  after: Tensor,
  complain: (property: string, before: string, after: string) => string,
): void {
  checkValue(before.dtype === after.dtype, () => complain('dtype', `${before.dtype}`, `${after.dtype}`));
  checkValue(sameShape(before.sizes, after.sizes), () =>
    complain('shape', formatSize(before.sizes), formatSize(after.sizes)),
  );
}

export function checkedResult(result: unknown): Tensor {
  checkValue(result instanceof Tensor, () => `A parametrization must return a tensor. Got ${typeName(result)}.`);
  return result;
}

export function registerTensor(module: Module, name: string, tensor: Tensor): void {
  if (tensor instanceof Parameter) module.register_parameter(name, tensor);
  else module.register_buffer(name, tensor);
}

const bindUnsafe = signature('ParametrizationList', 'bool unsafe=False');
const NO_SEQUENCE = "'right_inverse' must return a Tensor or a Sequence of tensors (list, tuple...). Got";

/** The originals of one tensor, and the modules that they go through. */
export class ParametrizationList extends ModuleList<Parametrization> {
  /** The original, or `original0`, `original1` and so on where there are several. */
  [original: `original${string}`]: Parameter;
  unsafe: boolean;
  /** Whether there is one original and not a list. */
  readonly is_tensor: boolean;
  readonly ntensors: number;

  constructor(modules: readonly Parametrization[], original: Tensor, ...values: Values<'ParametrizationList'>) {
    checkValue(modules.length > 0, 'ParametrizationList requires one or more modules.');
    super(modules);
    this.unsafe = bindUnsafe(values).unsafe;
    const before = original.detach();
    const made = no_grad(() =>
      modules.reduceRight<unknown>((value, step) => inverseIfAny(step, value as Tensor), original),
    );
    this.is_tensor = made instanceof Tensor;
    this.ntensors = Array.isArray(made) ? made.length : 1;
    if (made instanceof Tensor) {
      checkValue(
        made.dtype === original.dtype,
        `When \`right_inverse\` outputs one tensor, it may not change the dtype.\noriginal.dtype: ${original.dtype}\n` +
          `right_inverse(original).dtype: ${made.dtype}`,
      );
      original.data = made;
      registerTensor(this, 'original', original);
    } else {
      checkValue(Array.isArray(made), `${NO_SEQUENCE} ${typeName(made)}`);
      made.forEach((part, i) => {
        checkValue(part instanceof Tensor, `${NO_SEQUENCE} element ${i} of the sequence with type ${typeName(part)}.`);
        registerTensor(
          this,
          `original${i}`,
          original instanceof Parameter ? new Parameter(part, original.requires_grad) : part,
        );
      });
    }
    if (this.unsafe) return;
    try {
      checkAlike(
        before,
        checkedResult(this.forward()),
        (property, was, now) =>
          `Registering a parametrization may not change the ${property} of the tensor, unless \`unsafe\` flag is enabled.\n` +
          `unparametrized ${property}: ${was}\nparametrized ${property}: ${now}`,
      );
    } catch (error) {
      original.data = before;
      throw error;
    }
  }

  override forward(): Tensor {
    return [...this].reduce((inputs, step) => [step(...inputs)], itemsOf(ownState(this)))[0];
  }

  /** Sets the originals so that they give `value`. */
  right_inverse(value: Tensor): void {
    const invert = (wanted: unknown, step: Parametrization): unknown => {
      check(step.right_inverse, `parametrization ${step._get_name()} does not implement right_inverse.`);
      return step.right_inverse(wanted as Tensor);
    };
    const made = no_grad(() => [...this].reduceRight(invert, value));
    if (this.is_tensor)
      checkValue(made instanceof Tensor, `\`right_inverse\` should return a tensor. Got ${typeName(made)}`);
    else checkValue(Array.isArray(made), `'right_inverse' must return a sequence of tensors. Got ${typeName(made)}.`);
    const [parts, originals] = [[made].flat(), ownState(this)];
    checkValue(
      parts.length === this.ntensors,
      `'right_inverse' must return a sequence of tensors of length ${this.ntensors}. Got a sequence of length ${parts.length}.`,
    );
    originals.forEach(([name, { dtype }], i) =>
      checkValue(
        parts[i].dtype === dtype,
        `${this.is_tensor ? 'The tensor' : `Tensor ${i}`} returned by \`right_inverse\` has dtype ${parts[i].dtype} ` +
          `while \`${name}\` has dtype ${dtype}`,
      ),
    );
    no_grad(() => originals.forEach(([, original], i) => original.set_(parts[i])));
  }
}

keepNames({ ParametrizationList });
