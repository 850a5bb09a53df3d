// Pooling, padding and resampling are linear, so that one pair of functions gives their derivatives of every order.
import { isRecording as isRecordingOn } from '../../autograd/grad-mode.js';
import {
  type Shape,
  type Tensor,
  aliasOf,
  broadcastView,
  castTo,
  computeType,
  newTensor,
  prims,
} from '../../core/index.js';
import { type Sig, op, python, saving } from '../../dispatch/index.js';

/** A linear function of a tensor, with its transpose. Both give new tensors, and may use primitives. */
export interface LinearMap {
  forward(input: Tensor): Tensor;
  adjoint(grad: Tensor): Tensor;
  /** A tensor that the map reads, and that must not change before the backward pass. */
  readonly reads?: Tensor;
}

export function adjointOf({ forward, adjoint, reads }: LinearMap): LinearMap {
  return { forward: adjoint, adjoint: forward, reads };
}

export const isRecording = (input: Tensor): boolean => isRecordingOn() && input.requires_grad;

const titleOf = (name: string): string =>
  name.replace(/(?<![a-z])[a-z]/g, (letter) => letter.toUpperCase()).replaceAll('_', '');

/** `map` of a tensor, as a step called `name`. `known` is the result, where the caller has it already. */
export const _linear_map: Sig._linear_map = op(
  python('_linear_map(Tensor self, str name, Any map, Tensor? reads, Tensor? known=None) -> Tensor', {
    forms: [],
    node: ({ name }) => `${titleOf(name)}Backward0`,
    forward: ({ self, map, known }) => aliasOf(known ?? (map as LinearMap).forward(self)),
    backward: {
      self: saving('reads', (g, { name, map }) => applyMap(`${name}_backward`, adjointOf(map as LinearMap), g)),
      reads: null,
      known: null,
    },
  }),
);

export function applyMap(name: string, map: LinearMap, input: Tensor, known?: Tensor): Tensor {
  return _linear_map(input, name, map, map.reads ?? null, known);
}

/**
 * Picks elements out of each plane of a tensor of shape `planes` + `area`. `positions` count in row-major order within
 * a plane, and broadcast to `planes` in their leading dimensions.
 */
export function pickMap(positions: Tensor, planes: Shape, area: Shape): LinearMap {
  const flat = (tensor: Tensor): Tensor => tensor.flatten(planes.length);
  const places = positions.sizes.slice(planes.length);
  const index = (): Tensor => broadcastView(flat(positions), [...planes, flat(positions).size(-1)]);
  return {
    reads: positions,
    forward(input) {
      const out = newTensor([...planes, ...places], input.dtype);
      prims.gather(flat(out), flat(input), planes.length, index());
      return out;
    },
    adjoint(grad) {
      const out = newTensor([...planes, ...area], computeType(grad.dtype));
      prims.scatter(flat(out), planes.length, index(), flat(castTo(grad, out.dtype)), 'sum');
      return castTo(out, grad.dtype);
    },
  };
}
