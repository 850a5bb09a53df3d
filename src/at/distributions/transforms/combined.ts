import { type Shape, type Tensor, checkAssertion, keepNames, wrapDim } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { cat, stack, zeros_like } from '../../generated/namespaces/torch.js';
import { CALL } from '../../nn/callable.js';
import { type Constraint, checkDim, eventDimOf, lengthsOf } from '../constraint.js';
import { cat as catConstraint, independent, real, stack as stackConstraint } from '../constraints.js';
import { type Operand, sumLast, times } from '../formulas.js';
import { Transform, type Transforms, checkEnoughDims, sameTransforms } from './transform.js';

// Transforms that are made of others.

/** How many more dimensions a transform's results have in one value than its inputs. */
export const addedDims = ({ domain, codomain }: Transform): number => eventDimOf(codomain) - eventDimOf(domain);

/** The constraint over events of at least `event_dim` dimensions. */
export const widened = (constraint: Constraint, event_dim: number): Constraint =>
  event_dim > eventDimOf(constraint) ? independent(constraint, event_dim - eventDimOf(constraint)) : constraint;

const ENDS = ['domain', 'codomain'] as const;
const endsOf = (parts: Transforms, end: (typeof ENDS)[number]): Constraint[] => parts.map((part) => part[end]);

function partsOf(parts: Transforms, cache_size: number, name: string): Transform[] {
  checkAssertion(
    Array.isArray(parts) && parts.every((part) => part instanceof Transform),
    `All elements of ${name} must be Transform instances`,
  );
  return parts.map((part) => (cache_size > 0 ? part.with_cache(cache_size) : part));
}

const bindCompose = signature('ComposeTransform', 'Any<Transforms> parts, int cache_size=0');

/** Transforms, one after another. */
export class ComposeTransform extends Transform {
  readonly parts: Transforms;

  constructor(...values: Values<'ComposeTransform'>) {
    const { parts, cache_size } = bindCompose(values);
    super(cache_size);
    this.parts = partsOf(parts, cache_size, 'parts');
  }

  override get domain(): Constraint {
    const count = this.parts.reduceRight((need, part) => Math.max(need - addedDims(part), eventDimOf(part.domain)), 0);
    return widened(this.parts[0]?.domain ?? real, count);
  }

  override get codomain(): Constraint {
    const count = this.parts.reduce((sum, part) => sum + addedDims(part), eventDimOf(this.domain));
    return widened(this.parts.at(-1)?.codomain ?? real, count);
  }

  override get bijective(): boolean {
    return this.parts.every((part) => part.bijective);
  }

  override get sign(): Operand {
    return this.parts.reduce<Operand>((product, part) => times(product, part.sign), 1);
  }

  override __eq__(other: unknown): boolean {
    return other instanceof ComposeTransform && sameTransforms(this.parts, other.parts);
  }

  /** @internal The parts have the caches. */
  override [CALL]([x]: Tensor[]): Tensor {
    return this.parts.reduce((value, part) => part(value), x);
  }

  override log_abs_det_jacobian(x: Tensor, y: Tensor): Tensor {
    const batchRank = x.ndim - eventDimOf(this.domain);
    let input = x;
    const terms = this.parts.map((part, i) => {
      const output = i === this.parts.length - 1 ? y : part(input);
      const term = sumLast(part.log_abs_det_jacobian(input, output), input.ndim - eventDimOf(part.domain) - batchRank);
      input = output;
      return term;
    });
    return terms.length === 0 ? zeros_like(x) : terms.reduce((sum, term) => sum.add(term));
  }

  override forward_shape(shape: Shape): Shape {
    return this.parts.reduce((sizes, part) => part.forward_shape(sizes), shape);
  }

  override inverse_shape(shape: Shape): Shape {
    return this.parts.reduceRight((sizes, part) => part.inverse_shape(sizes), shape);
  }

  override toString(): string {
    return `${this.constructor.name}(\n    ${this.parts.join(',\n    ')}\n)`;
  }

  /** @internal */
  protected override inverted(): Transform {
    return new ComposeTransform(this.parts.map((part) => part.inv).toReversed());
  }

  /** @internal */
  protected override recached(cache_size: number): Transform {
    return new ComposeTransform(this.parts, cache_size);
  }
}

/** The transform that changes nothing. */
export const identity_transform: ComposeTransform = new ComposeTransform([]);

const bindIndependent = signature(
  'IndependentTransform',
  'Any<Transform> base_transform, int reinterpreted_batch_ndims, int cache_size=0',
);

/** Counts more trailing dimensions as one value, so that `log_abs_det_jacobian` sums over them. */
export class IndependentTransform extends Transform {
  override readonly domain: Constraint;
  override readonly codomain: Constraint;
  override readonly bijective: boolean;
  readonly base_transform: Transform;
  readonly reinterpreted_batch_ndims: number;

  constructor(...values: Values<'IndependentTransform'>) {
    const { base_transform: base, reinterpreted_batch_ndims: count, cache_size } = bindIndependent(values);
    super(cache_size);
    this.base_transform = base.with_cache(cache_size);
    this.reinterpreted_batch_ndims = count;
    this.domain = independent(base.domain, count);
    this.codomain = independent(base.codomain, count);
    this.bijective = base.bijective;
  }

  override get sign(): Operand {
    return this.base_transform.sign;
  }

  override _call(x: Tensor): Tensor {
    checkEnoughDims(x.sizes, eventDimOf(this.domain));
    return this.base_transform(x);
  }

  override _inverse(y: Tensor): Tensor {
    checkEnoughDims(y.sizes, eventDimOf(this.codomain));
    return this.base_transform.inv(y);
  }

  override log_abs_det_jacobian(x: Tensor, y: Tensor): Tensor {
    return sumLast(this.base_transform.log_abs_det_jacobian(x, y), this.reinterpreted_batch_ndims);
  }

  override forward_shape(shape: Shape): Shape {
    return this.base_transform.forward_shape(shape);
  }

  override inverse_shape(shape: Shape): Shape {
    return this.base_transform.inverse_shape(shape);
  }

  override toString(): string {
    return `${this.constructor.name}(${this.base_transform}, ${this.reinterpreted_batch_ndims})`;
  }
}

/** One transform for each piece of a dimension. */
export abstract class PiecewiseTransform extends Transform {
  override readonly bijective: boolean;
  readonly transforms: Transforms;

  constructor(
    tseq: Transforms,
    readonly dim: number,
    cache_size: number,
  ) {
    super(cache_size);
    this.transforms = partsOf(tseq, cache_size, 'tseq');
    this.bijective = tseq.every((one) => one.bijective);
  }

  override _call(x: Tensor): Tensor {
    checkDim(this.dim, x, 'tensor');
    return this.join(this.split(x, 'x').map((piece, i) => this.transforms[i](piece)));
  }

  override _inverse(y: Tensor): Tensor {
    checkDim(this.dim, y, 'tensor');
    return this.join(this.split(y, 'y').map((piece, i) => this.transforms[i].inv(piece)));
  }

  /** @internal */
  protected logDeterminants(x: Tensor, y: Tensor): Tensor[] {
    const [inputs, outputs] = Object.entries({ x, y }).map(([name, value]) => {
      checkDim(this.dim, value, name);
      return this.split(value, name);
    });
    return this.transforms.map((one, i) => one.log_abs_det_jacobian(inputs[i], outputs[i]));
  }

  protected abstract split(whole: Tensor, name: string): Tensor[];
  protected abstract join(pieces: Tensor[]): Tensor;
}

const bindCat = signature('CatTransform', 'Any<Transforms> tseq, int dim=0, int[]? lengths=None, int cache_size=0');

/** One transform for each stretch of a dimension. */
export class CatTransform extends PiecewiseTransform {
  override readonly domain: Constraint;
  override readonly codomain: Constraint;
  readonly lengths: readonly number[];
  override readonly length: number;

  constructor(...values: Values<'CatTransform'>) {
    const { tseq, dim, lengths, cache_size } = bindCat(values);
    super(tseq, dim, cache_size);
    this.lengths = lengthsOf(tseq, lengths, 'transforms');
    this.length = this.lengths.reduce((sum, length) => sum + length, 0);
    [this.domain, this.codomain] = ENDS.map((end) => catConstraint(endsOf(tseq, end), dim, this.lengths));
  }

  override log_abs_det_jacobian(x: Tensor, y: Tensor): Tensor {
    const { event_dim, transforms } = this;
    const terms = this.logDeterminants(x, y).map((term, i) => sumLast(term, event_dim - transforms[i].event_dim));
    const dim = wrapDim(this.dim, x.ndim) - x.ndim + event_dim;
    return dim < 0 ? cat(terms, dim) : terms.reduce((sum, term) => sum.add(term));
  }

  protected split(whole: Tensor, name: string): Tensor[] {
    const { dim, length } = this;
    checkAssertion(whole.size(dim) === length, `${name}.size(${dim}) = ${whole.size(dim)} must equal length ${length}`);
    return whole.split(this.lengths, dim);
  }

  protected join(pieces: Tensor[]): Tensor {
    return cat(pieces, this.dim);
  }
}

const bindStack = signature('StackTransform', 'Any<Transforms> tseq, int dim=0, int cache_size=0');

/** One transform for each position along a dimension. */
export class StackTransform extends PiecewiseTransform {
  override readonly domain: Constraint;
  override readonly codomain: Constraint;

  constructor(...values: Values<'StackTransform'>) {
    const { tseq, dim, cache_size } = bindStack(values);
    super(tseq, dim, cache_size);
    [this.domain, this.codomain] = ENDS.map((end) => stackConstraint(endsOf(tseq, end), dim));
  }

  override log_abs_det_jacobian(x: Tensor, y: Tensor): Tensor {
    return this.join(this.logDeterminants(x, y));
  }

  protected split(whole: Tensor, name: string): Tensor[] {
    const [size, { length }] = [whole.size(this.dim), this.transforms];
    checkAssertion(size === length, `${name}.size(${this.dim}) = ${size} must equal len(transforms) ${length}`);
    return whole.unbind(this.dim);
  }

  protected join(pieces: Tensor[]): Tensor {
    return stack(pieces, this.dim);
  }
}

keepNames({ ComposeTransform, IndependentTransform, CatTransform, StackTransform });
