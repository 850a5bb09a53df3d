import * as tf from '@tensorflow/tfjs-core';
import { no_grad } from '../at/autograd/grad-mode.js';
import { checkType, mapLeaves } from '../at/core/index.js';
import { Module } from '../at/nn/module.js';
import { isTfjsTensor, to_tfjs } from './convert.js';
import { cross } from './crossing.js';
import { Weight, callWithWeights, isTrainable } from './lift.js';

type LayerShape = (number | null)[];

/** What we use of tfjs-layers' `Layer`. The caller passes that class in, so this package need not depend on it. */
interface Layer {
  built: boolean;
  apply(inputs: { dtype: tf.DataType } | { dtype: tf.DataType }[], kwargs?: object): unknown;
  addWeight(
    name: string,
    shape: number[],
    dtype: 'float32',
    initializer: { apply(): tf.Tensor },
  ): { read(): tf.Tensor };
}

/** Runs `body` with the module and its descendants in one mode, and then gives each its own back. */
function inMode<Result>(module: Module, training: boolean, body: () => Result): Result {
  const before = module.modules().map((one) => [one, one.training] as const);
  module.train(training);
  try {
    return body();
  } finally {
    for (const [one, mode] of before) one.training = mode;
  }
}

/** A layer gives one tensor or a list of them, where a module's results may nest, as an LSTM's do. */
function tensorsOf(result: unknown): tf.Tensor[] {
  const tensors: tf.Tensor[] = [];
  mapLeaves(result, (leaf) => isTfjsTensor(leaf) && tensors.push(leaf));
  checkType(tensors.length > 0, 'to_layer(): the module returned no tensor');
  return tensors;
}

const oneOrAll = <Item>(items: Item[]): Item | Item[] => (items.length === 1 ? items[0] : items);

/** Runs the module on zeros of two sizes. An output size that differs between the two is unknown. */
function outputShapes(module: Module, shapes: LayerShape[], dtypes: tf.DataType[]): LayerShape[] {
  const [small, large] = [2, 3].map((factor) =>
    tf.tidy(() => {
      const inputs = shapes.map((shape, position) =>
        tf.zeros(
          shape.map((size, dim) => size ?? (dim === 0 ? factor : 32 * factor)),
          dtypes[position],
        ),
      );
      const outputs = inMode(module, false, () => no_grad(() => cross(module, inputs)));
      return tensorsOf(outputs).map(({ shape }) => shape);
    }),
  );
  return small.map((shape, position) => shape.map((size, dim) => (size === large[position][dim] ? size : null)));
}

/**
 * A module as a tfjs-layers layer, whose weights are the module's parameters: `to_layer(module, tf.layers.Layer)`.
 * It is in training mode during `fit`, and in evaluation mode otherwise.
 * @param config What any layer takes, such as `inputShape` or `name`.
 */
export function to_layer<Config, Instance>(
  module: Module,
  base: abstract new (config?: Config) => Instance,
  config?: Config,
): Instance {
  checkType(module instanceof Module, 'to_layer() takes an nn.Module');
  checkType(typeof base?.prototype?.addWeight === 'function', 'to_layer() takes tf.layers.Layer after the module');
  const parameters = module.named_parameters().filter(([, parameter]) => isTrainable(parameter));
  let weights: Weight[] = [];
  let dtypes: tf.DataType[] = [];

  class ModuleLayer extends (base as unknown as new (config?: Config) => Layer) {
    static readonly className = 'ModuleLayer';

    build(): void {
      weights = parameters.map(([name, parameter]) => {
        const variable = this.addWeight(name, parameter.size(), 'float32', { apply: () => to_tfjs(parameter) });
        const read = variable.read.bind(variable);
        const weight = new Weight(read() as tf.Variable, parameter);
        // So that `getWeights` shows what was written to the parameter itself, as by `load_state_dict`.
        variable.read = () => {
          const value = read();
          weight.refresh();
          return value;
        };
        return weight;
      });
      this.built = true;
    }

    override apply(...args: Parameters<Layer['apply']>): unknown {
      dtypes = [args[0]].flat().map(({ dtype }) => dtype);
      return super.apply(...args);
    }

    computeOutputShape(input: LayerShape | LayerShape[]): LayerShape | LayerShape[] {
      return oneOrAll(outputShapes(module, (Array.isArray(input[0]) ? input : [input]) as LayerShape[], dtypes));
    }

    call(inputs: tf.Tensor | tf.Tensor[], { training = false }: { training?: boolean } = {}): unknown {
      const result = inMode(module, Boolean(training), () => callWithWeights(module, [inputs].flat(), weights));
      return oneOrAll(tensorsOf(result));
    }
  }
  return new ModuleLayer(config) as Instance;
}
