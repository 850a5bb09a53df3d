// Pooling, padding and resampling are linear, so that one pair of functions gives their derivatives of every order.
import { is_grad_enabled, withGradMode } from '../../autograd/grad-mode.js';
import { requiresGrad } from '../../autograd/history.js';
import { OpNode } from '../../autograd/op-node.js';
import {
  type Shape,
  type Tensor,
  aliasOf,
  broadcastView,
  computeType,
  castTo,
  newTensor,
  prims,
} from '../../core/index.js';
import { saving } from '../../dispatch/index.js';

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

export function isRecording(input: Tensor): boolean {
  return is_grad_enabled() && requiresGrad(input);
}

/** Tells autograd that `result` is `map` of `input`, by way of the op called `name`. */
export function recordMap(name: string, map: LinearMap, input: Tensor, result: Tensor): Tensor {
  if (!isRecording(input)) return result;
  const title = name.replace(/(?<![a-z])[a-z]/g, (letter) => letter.toUpperCase()).replaceAll('_', '');
  const self = saving<Record<string, unknown>, unknown, Tensor, 'reads'>('reads', (grad) =>
    applyMap(`${name}_backward`, adjointOf(map), (grad as Tensor).resolve_conj().resolve_neg()),
  );
  OpNode.record(`${title}Backward0`, { self }, { self: input, reads: map.reads }, ['self', 'reads']).attach(result);
  return result;
}

/** Applies a map within a composite op. */
export function applyMap(name: string, map: LinearMap, input: Tensor): Tensor {
  return recordMap(name, map, input, aliasOf(withGradMode(false, () => map.forward(input))));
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
