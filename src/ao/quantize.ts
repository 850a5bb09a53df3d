import type { Quantization } from '../adapters/host/simd/quantized.js';
import { RuntimeError, type Tensor, checkType, checkValue, typeName } from '../at/core/index.js';
import { binderOf } from '../at/dispatch/python-signature.js';
import { Embedding } from '../at/nn/layers/embedding.js';
import { Linear } from '../at/nn/layers/linear.js';
import { fieldsOf, ownParameters, removeField } from '../at/nn/members.js';
import { Module } from '../at/nn/module.js';
import { embedding, empty } from '../index.js';
import { Int4WeightOnlyConfig, Int8WeightOnlyConfig } from './configs.js';
import { dequantize, quantize } from './formats.js';
import { quantizedLinear } from './linear.js';

/** Says whether to quantize a module's `weight`. `name` is the module's dotted name within the model. */
export type ModuleFilter = (module: Module, name: string) => boolean;

/** A group that is longer than any row. */
const WHOLE_ROW = 2 ** 30;

/** Attention reads its output layer's weight instead of calling it, so that one would be decoded at every call. */
const isLinear: ModuleFilter = (module) =>
  module instanceof Linear && module._get_name() !== 'NonDynamicallyQuantizableLinear';

const isQuantized = (module: Module): boolean => 'weight_dtype' in module;

function weightOf(module: Module, name: string): Tensor {
  const weight = ownParameters(module).find(([key]) => key === 'weight')?.[1];
  checkValue(
    weight?.ndim === 2 && weight.is_floating_point() && weight.size(1) > 0,
    () => `quantize_: the ${module._get_name()} at '${name}' has no floating-point matrix as its 'weight' parameter`,
  );
  return weight;
}

/** Makes a module hold `packed` instead of its weight. It keeps its identity, its class and its hooks. */
function replaceWeight(module: Module, weight: Tensor, packed: Tensor, format: Quantization): void {
  const key = `weight_int${format.bits}`;
  removeField(module, 'weight');
  module.register_buffer(key, packed);
  // It has no elements, and is there so that `module.to(dtype)` has something to convert.
  module.register_buffer('weight_dtype', empty([0], { dtype: weight.dtype }), { persistent: false });

  // The members go by `this`, since `deepcopy` hands them on to another module.
  const packedOf = (self: Module): Tensor => fieldsOf(self)[key] as Tensor;
  const decode = (self: Module, rows: Tensor): Tensor =>
    dequantize(rows, format, (fieldsOf(self).weight_dtype as Tensor).dtype);
  const override = (name: string, value: unknown): unknown =>
    Object.defineProperty(module, name, { value, writable: true, configurable: true });

  Object.defineProperty(module, 'weight', {
    get(this: Module) {
      return decode(this, packedOf(this));
    },
    set() {
      throw new RuntimeError('the weight of a quantized module cannot be replaced', 'tie weights before quantize_');
    },
  });
  const { extra_repr, forward } = module;
  override('extra_repr', function (this: Module) {
    const groups = format.groupSize === WHOLE_ROW ? '' : `, group_size=${format.groupSize}`;
    return [extra_repr.call(this), `weight=int${format.bits}${groups}`].filter(Boolean).join(', ');
  });
  if (forward === Linear.prototype.forward) {
    override('forward', function (this: Linear, ...values: unknown[]) {
      return quantizedLinear(bindInput(values).input as Tensor, packedOf(this), format, this.bias);
    });
  } else if (forward === Embedding.prototype.forward && (module as Embedding).max_norm === null) {
    override('forward', function (this: Embedding, ...values: unknown[]) {
      const input = bindInput(values).input as Tensor;
      const rows = embedding(packedOf(this), input.reshape(-1));
      return decode(this, rows).view([...input.sizes, format.features]);
    });
  }
}

const bindInput = binderOf('forward', 'Tensor input');
const bindFilter = binderOf('quantize_', 'Callable? filter_fn=None');

/**
 * Replaces the weight of each linear layer of `model` by integers, in place. With `filter_fn` it is the weight of each
 * module for which that returns true, which may also be an embedding. Tied weights stay tied.
 */
export function quantize_(
  model: Module,
  config: Int8WeightOnlyConfig | Int4WeightOnlyConfig,
  filter_fn?: ModuleFilter | null | { filter_fn?: ModuleFilter | null },
): void;
export function quantize_(model: Module, config: unknown, ...values: unknown[]): void {
  checkType(model instanceof Module, () => `quantize_(): argument 'model' must be a Module, not ${typeName(model)}`);
  checkType(
    config instanceof Int8WeightOnlyConfig || config instanceof Int4WeightOnlyConfig,
    "quantize_(): argument 'config' must be a new Int8WeightOnlyConfig() or a new Int4WeightOnlyConfig()",
  );
  const isChosen = (bindFilter(values).filter_fn as ModuleFilter | null) ?? isLinear;
  const [bits, groupSize] = [config instanceof Int4WeightOnlyConfig ? 4 : 8, config.group_size ?? WHOLE_ROW] as const;
  const chosen = model.named_modules().filter(([name, module]) => !isQuantized(module) && isChosen(module, name));
  for (const [name, module] of chosen) weightOf(module, name);

  // A weak map, so that each float weight can be collected as soon as it has been replaced.
  const done = new WeakMap<Tensor, Tensor>();
  for (const [name, module] of chosen) {
    const weight = weightOf(module, name);
    const format = { bits, groupSize, features: weight.size(1) };
    if (!done.has(weight)) done.set(weight, quantize(weight, format));
    replaceWeight(module, weight, done.get(weight) as Tensor, format);
  }
}
