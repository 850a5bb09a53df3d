import { type DType, type Dynamic, type Tensor, checkAssertion, sameShape } from '../../core/index.js';
import { type Bound, type Values, signature } from '../../dispatch/python-signature.js';
import * as F from '../functional.js';
import * as init from '../init.js';
import { Parameter } from '../parameter.js';
import { layer, newParameter, publish } from './layer.js';

interface Table {
  num_embeddings: number;
  embedding_dim: number;
  padding_idx: number | null;
  weight: Parameter;
  reset_parameters(): void;
}

/** `label` is how the module's error spells `padding_idx`. */
function buildTable(table: Table, label: string, given: Tensor | null, dtype: DType | null): void {
  const { num_embeddings: rows, embedding_dim: columns, padding_idx: index } = table;
  if (index) {
    checkAssertion(index >= -rows && index < rows, `${label} must be within num_embeddings`);
    table.padding_idx = (index + rows) % rows;
  }
  checkAssertion(
    given === null || sameShape(given.sizes, [rows, columns]),
    'Shape of weight does not match num_embeddings and embedding_dim',
  );
  table.weight = given ? new Parameter(given) : newParameter([rows, columns], dtype);
  if (given === null) table.reset_parameters();
}

function resetTable({ weight, padding_idx }: Table): void {
  init.normal_(weight);
  if (padding_idx !== null) weight.detach().select(0, padding_idx).zero_();
}

function sizesOf(embeddings: Tensor): [number, number] {
  checkAssertion(embeddings.ndim === 2, 'Embeddings parameter is expected to be 2-dimensional');
  return [embeddings.sizes[0], embeddings.sizes[1]];
}

const bindPretrained = signature(
  'Embedding.from_pretrained',
  `Tensor embeddings, bool freeze=True, int? padding_idx=None, float? max_norm=None, float norm_type=2,
   bool scale_grad_by_freq=False, bool sparse=False`,
);

/** A table that maps each index to a trained vector. */
export class Embedding extends layer(
  'Embedding',
  `int num_embeddings, int embedding_dim, int? padding_idx=None, float? max_norm=None, float norm_type=2,
   bool scale_grad_by_freq=False, bool sparse=False, Tensor? _weight=None, bool _freeze=False, Device? device=None,
   ScalarType? dtype=None`,
  'num_embeddings embedding_dim padding_idx? max_norm? norm_type? scale_grad_by_freq? sparse?',
) {
  declare weight: Parameter;

  /** An embedding on the memory of a given table, frozen by default. */
  static from_pretrained(...values: Values<'Embedding.from_pretrained'>): Embedding {
    const { embeddings, freeze, ...rest } = bindPretrained(values);
    return new this(...sizesOf(embeddings), { ...rest, _weight: embeddings, _freeze: freeze });
  }

  /** @internal */
  protected override build({ _weight, _freeze, dtype }: Bound<'Embedding'>): void {
    buildTable(this, 'Padding_idx', _weight, dtype);
    this.weight.requires_grad = !_freeze;
  }

  reset_parameters(): void {
    resetTable(this);
  }

  override forward(input: Tensor, ..._more: Dynamic[]): Tensor {
    const { weight, padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse } = this;
    return F.embedding(input, weight, padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse);
  }
}

const bindPretrainedBag = signature(
  'EmbeddingBag.from_pretrained',
  `Tensor embeddings, bool freeze=True, float? max_norm=None, float norm_type=2, bool scale_grad_by_freq=False,
   str mode="mean", bool sparse=False, bool include_last_offset=False, int? padding_idx=None`,
);
const bindBags = signature(
  'EmbeddingBag.forward',
  'Tensor input, Tensor? offsets=None, Tensor? per_sample_weights=None',
);

/** The sum, mean or maximum of the embeddings in each bag of indices. */
export class EmbeddingBag extends layer(
  'EmbeddingBag',
  `int num_embeddings, int embedding_dim, float? max_norm=None, float norm_type=2, bool scale_grad_by_freq=False,
   str mode="mean", bool sparse=False, Tensor? _weight=None, bool include_last_offset=False, int? padding_idx=None,
   Device? device=None, ScalarType? dtype=None`,
  "num_embeddings embedding_dim max_norm? norm_type? scale_grad_by_freq? mode=' padding_idx?",
) {
  declare weight: Parameter;

  /** Bags over the memory of a given table, frozen by default. */
  static from_pretrained(...values: Values<'EmbeddingBag.from_pretrained'>): EmbeddingBag {
    const { embeddings, freeze, ...rest } = bindPretrainedBag(values);
    return new this(...sizesOf(embeddings), { ...rest, _weight: embeddings }).requires_grad_(!freeze);
  }

  /** @internal */
  protected override build({ _weight, dtype }: Bound<'EmbeddingBag'>): void {
    buildTable(this, 'padding_idx', _weight, dtype);
  }

  reset_parameters(): void {
    resetTable(this);
  }

  override forward(...values: Values<'EmbeddingBag.forward'>): Tensor {
    const { input, ...given } = bindBags(values);
    const { max_norm, norm_type, scale_grad_by_freq, mode, sparse, include_last_offset, padding_idx } = this;
    const settings = { max_norm, norm_type, scale_grad_by_freq, mode, sparse, include_last_offset, padding_idx };
    return F.embedding_bag(input, this.weight, { ...given, ...settings });
  }
}

publish({ Embedding, EmbeddingBag });
