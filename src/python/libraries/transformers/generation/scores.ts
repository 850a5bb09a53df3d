/** What `generate` does to the model's scores before it picks a token. */
import * as at from '../../../../index.js';
import { type Tensor } from '../../../../index.js';
import type { Settings } from './config.js';

/** Takes the tokens so far, `[batch, length]`, and the next token's scores, `[batch, vocabulary]`. */
export type ScoreStep = (input_ids: Tensor, scores: Tensor) => Tensor;

export const tokenList = (tokens: number | readonly number[] | null): number[] => [tokens ?? []].flat();

const without = (scores: Tensor, isDropped: Tensor): Tensor => scores.masked_fill(isDropped, -Infinity);

const among = (scores: Tensor, tokens: readonly number[]): Tensor =>
  at.isin(at.arange(scores.size(-1)), at.tensor(tokens, { dtype: at.int64 }));

const ban =
  (tokens: readonly number[], when = (_length: number) => true): ScoreStep =>
  (ids, scores) =>
    when(ids.size(1)) ? without(scores, among(scores, tokens)) : scores;

const force =
  (tokens: readonly number[], length: number): ScoreStep =>
  (ids, scores) =>
    ids.size(1) === length ? without(at.zeros_like(scores), among(scores, tokens).logical_not()) : scores;

const penalize =
  (penalty: number): ScoreStep =>
  (ids, scores) => {
    const seen = scores.gather(1, ids);
    return scores.scatter(1, ids, at.where(seen.lt(0), seen.mul(penalty), seen.div(penalty)));
  };

/** Keeps each row from completing any of the phrases that `phrasesOf` lists for it. */
const banPhrases =
  (phrasesOf: (row: number[]) => readonly number[][]): ScoreStep =>
  (ids, scores) => {
    const banned = (ids.tolist() as number[][]).map((row) => {
      const isBegun = (phrase: number[]) =>
        phrase.slice(0, -1).every((token, i) => token === row[row.length - phrase.length + 1 + i]);
      return among(
        scores,
        phrasesOf(row)
          .filter(isBegun)
          .flatMap((phrase) => phrase.slice(-1)),
      );
    });
    return without(scores, at.stack(banned));
  };

const ngrams =
  (size: number) =>
  (row: number[]): number[][] =>
    row.slice(size - 1).map((_, i) => row.slice(i, i + size));

const topK =
  (k: number): ScoreStep =>
  (_, scores) =>
    without(scores, scores.lt(scores.topk(Math.min(k, scores.size(-1))).values.index`:, -1:`));

const topP =
  (p: number): ScoreStep =>
  (_, scores) => {
    const [rising, order] = scores.sort();
    const isTail = rising
      .softmax(-1)
      .cumsum(-1)
      .le(1 - p);
    isTail.index`:, -1`.fill_(false);
    return without(scores, isTail.scatter(1, order, isTail));
  };

const minP =
  (p: number): ScoreStep =>
  (_, scores) => {
    const chances = scores.softmax(-1);
    return without(scores, chances.lt(chances.amax(-1, true).mul(p)));
  };

/** The steps that a config asks for, with the caller's own before those of sampling. Lengths include the prompt. */
export function scoreSteps(
  config: Settings,
  promptLength: number,
  maxLength: number,
  own: readonly ScoreStep[],
): ScoreStep[] {
  const {
    repetition_penalty,
    no_repeat_ngram_size,
    forced_bos_token_id,
    forced_eos_token_id,
    temperature,
    top_k,
    top_p,
    min_p,
  } = config;
  const ends = tokenList(config.eos_token_id);
  const minLength = config.min_new_tokens === null ? config.min_length : promptLength + config.min_new_tokens;
  const begin = promptLength <= 1 && forced_bos_token_id !== null ? promptLength + 1 : promptLength;
  const badWords = config.bad_words_ids?.filter((word) => word.length > 1 || !ends.includes(word[0]));
  const sampling = [
    temperature !== 1 && ((_: Tensor, scores: Tensor) => scores.div(temperature)),
    top_k > 0 && topK(top_k),
    top_p < 1 && topP(top_p),
    min_p !== null && minP(min_p),
  ];
  return [
    repetition_penalty !== 1 && penalize(repetition_penalty),
    no_repeat_ngram_size > 0 && banPhrases(ngrams(no_repeat_ngram_size)),
    badWords && banPhrases(() => badWords),
    minLength > 0 && ban(ends, (length) => length < minLength),
    forced_bos_token_id !== null && force([forced_bos_token_id], 1),
    forced_eos_token_id !== null && force(tokenList(forced_eos_token_id), maxLength - 1),
    config.suppress_tokens && ban(config.suppress_tokens),
    config.begin_suppress_tokens && ban(config.begin_suppress_tokens, (length) => length === begin),
    ...own,
    ...(config.do_sample ? sampling : []),
    config.renormalize_logits && ((_: Tensor, scores: Tensor) => scores.log_softmax(-1)),
  ].filter((step) => !!step);
}
