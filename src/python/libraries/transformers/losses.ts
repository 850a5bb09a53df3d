/** The losses that a model's `loss_function` may be, by the task in its class's name. */
import * as at from '../../../index.js';
import { type Tensor, nn } from '../../../index.js';
import { type AnyFunction, Dict, def } from '../../core/index.js';
import type { PreTrainedConfig } from './config.js';

const F = nn.functional;

/** The mean cross-entropy, or with `num_items_in_batch` the sum over that. */
function crossEntropy(
  logits: Tensor,
  labels: Tensor,
  kwargs: Dict<string>,
  ignore_index = kwargs.get('ignore_index', -100),
): Tensor {
  const count = kwargs.get('num_items_in_batch');
  const reduction = count === null ? 'mean' : 'sum';
  const loss = F.cross_entropy(logits.float().flatten(0, -2), labels.flatten(), { ignore_index, reduction });
  return count === null ? loss : loss.div(count);
}

const nextToken = def(
  'loss_function(logits, labels, vocab_size, **kwargs)',
  (logits: Tensor, labels: Tensor, _size: number, kwargs: Dict<string>) => {
    const following = kwargs.get('shift_labels') ?? F.pad(labels, [-1, 1], { value: kwargs.get('ignore_index', -100) });
    return crossEntropy(logits, following, kwargs);
  },
);

const eachToken = (third: string): AnyFunction =>
  def(
    `loss_function(logits, labels, ${third}, **kwargs)`,
    (logits: Tensor, labels: Tensor, _: unknown, kwargs: Dict<string>) => crossEntropy(logits, labels, kwargs),
  );

const classification = def(
  'loss_function(labels, pooled_logits, config, **kwargs)',
  (labels: Tensor, logits: Tensor, config: PreTrainedConfig, kwargs: Dict<string>) => {
    const isSingle = config.num_labels === 1;
    const hasClasses = labels.dtype === at.int64 || labels.dtype === at.int32;
    config.problem_type ??= isSingle ? 'regression' : `${hasClasses ? 'single' : 'multi'}_label_classification`;
    if (config.problem_type === 'single_label_classification') return crossEntropy(logits, labels, kwargs);
    if (config.problem_type !== 'regression') return F.binary_cross_entropy_with_logits(logits, labels);
    return isSingle ? F.mse_loss(logits.squeeze(), labels.squeeze()) : F.mse_loss(logits, labels);
  },
);

const span = def(
  'loss_function(start_logits, end_logits, start_positions, end_positions, **kwargs)',
  (startLogits: Tensor, endLogits: Tensor, starts: Tensor, ends: Tensor, kwargs: Dict<string>) => {
    // An answer that lies past the text does not count.
    const outside = startLogits.size(1);
    const loss = (logits: Tensor, places: Tensor) => crossEntropy(logits, places.clamp(0, outside), kwargs, outside);
    return loss(startLogits, starts).add(loss(endLogits, ends)).div(2);
  },
);

const LOSSES: readonly [RegExp, AnyFunction | null][] = [
  [/ForMaskedLM/, eachToken('vocab_size')],
  [/ForTokenClassification/, eachToken('config')],
  [/For(Sequence|Image|Video|Audio)Classification/, classification],
  [/ForQuestionAnswering/, span],
  [/For(\w*Segmentation|ObjectDetection|TDT)/, null],
];

/** The loss for a task. As in the library, a task that has none of its own predicts the next token. */
export function lossFor(task: string): AnyFunction {
  const [, loss] = LOSSES.find(([pattern]) => pattern.test(task)) ?? [null, nextToken];
  if (loss === null)
    throw new at.NotImplementedError(`the loss of ${task} is not supported. Assign one to \`loss_function\``);
  return loss;
}
