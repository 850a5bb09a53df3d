/** The decorators of a model's `forward`. Each gets a function whose first argument is the model. */
import { type nn } from '../../../index.js';
import {
  type AnyFunction,
  type Arguments,
  type Dynamic,
  type Keywords,
  Signature,
  asTuple,
  def,
  isList,
  isNone,
  isTuple,
  joinArguments,
  setSignature,
  signatureOf,
  splitArguments,
} from '../../core/index.js';
import { isinstance } from '../../builtins/index.js';
import { PreTrainedModel } from './model.js';

type Around = (
  self: Dynamic,
  keywords: Keywords,
  run: (keywords: Keywords) => Dynamic,
  positional: Dynamic[],
) => Dynamic;

/** `forward` with `around` in charge of its keywords and its result. */
function wrap(forward: AnyFunction, around: Around): AnyFunction {
  const wrapper = (self: unknown, ...args: Arguments) => {
    const [positional, given] = splitArguments(args);
    return around(self, given, (keywords) => forward(self, ...joinArguments(positional, keywords)), positional);
  };
  return setSignature(wrapper, signatureOf(forward));
}

/** Gives a tuple in place of an output where `return_dict` is false. */
export const can_return_tuple = (forward: AnyFunction): AnyFunction =>
  wrap(forward, (self, { return_dict, ...keywords }, run) => {
    const output = run(keywords);
    return (return_dict ?? self.config?.return_dict ?? true) || Array.isArray(output) ? output : output.to_tuple();
  });

const FROM_CONFIG = ['use_cache', 'vision_feature_layer', 'vision_feature_select_strategy', 'vision_aspect_ratio'];

/** Takes a few arguments from the config where the caller gave none. `is_causal` goes the other way too. */
export function merge_with_config_defaults(forward: AnyFunction): AnyFunction {
  const names =
    signatureOf(forward)
      ?.parameters.slice(1)
      .map(({ name }) => name) ?? [];
  return wrap(forward, ({ config }, given, run, positional) => {
    const keywords = { ...given };
    for (const name of FROM_CONFIG.filter((one) => !isNone(config[one]))) {
      const place = names.indexOf(name);
      if (place >= 0 && place < positional.length) positional[place] ??= config[name];
      else keywords[name] ??= config[name];
    }
    const before = config.is_causal;
    if (isNone(given.is_causal ?? before)) return run(keywords);
    config.is_causal = keywords.is_causal ??= before;
    try {
      return run(keywords);
    } finally {
      if (before === undefined) delete config.is_causal;
      else config.is_causal = before;
    }
  });
}

const RECORDER = new Signature(
  'OutputRecorder',
  'target_class, index=, layer_name=, class_name=, capture_initial_hidden_state=',
);

/** Which modules' outputs to collect, and which part of each. */
export class OutputRecorder {
  readonly target_class: Dynamic;
  readonly index: number;
  readonly layer_name: string | null;
  readonly class_name: string | null;
  readonly capture_initial_hidden_state: boolean;

  constructor(...args: Arguments) {
    [
      this.target_class,
      this.index = 0,
      this.layer_name = null,
      this.class_name = null,
      this.capture_initial_hidden_state = true,
    ] = RECORDER.bind(args);
  }

  picks(module: nn.Module, path: string): boolean {
    const { target_class, class_name, layer_name } = this;
    const isKind =
      (target_class && isinstance(module, target_class)) || (class_name !== null && path.endsWith(class_name));
    return isKind && path.includes(layer_name ?? '');
  }
}

/** A model's table may name a class, or the end of a module's path, in place of a recorder. */
function recordersOf(model: Dynamic, key: string): OutputRecorder[] {
  const index = key.includes('hidden_states') ? 0 : 1;
  const entry = model._can_record_outputs?.get(key) ?? [];
  return (isList(entry) ? entry : [entry]).map((one) => {
    if (one instanceof OutputRecorder) return one;
    return typeof one === 'string' ? new OutputRecorder(null, index, null, one) : new OutputRecorder(one, index);
  });
}

/** What the innermost call that captures outputs is collecting. */
let collecting = new Map<string, Dynamic[]>();

/** Hooks the modules that have something for `key`. An inner model says for itself which those are. */
function* watch(
  module: Dynamic,
  path: string,
  key: string,
  outer: OutputRecorder[],
  into: Dynamic[],
): Generator<{ remove(): void }> {
  const recorders = module instanceof PreTrainedModel ? recordersOf(module, key) : outer;
  for (const [name, child] of module.named_children()) yield* watch(child, `${path}.${name}`, key, recorders, into);
  for (const { index, capture_initial_hidden_state } of recorders.filter((one) => one.picks(module, path))) {
    yield module.register_forward_hook((_: unknown, args: unknown[], output: Dynamic) => {
      if (collecting.get(key) !== into) return;
      if (key === 'hidden_states' && capture_initial_hidden_state && into.length === 0) into.push(args[0]);
      const part = isTuple(output) ? output.at(index) : output;
      if (!isNone(part)) into.push(part);
    });
  }
}

function capturing(forward: AnyFunction, endsWithLastState: boolean): AnyFunction {
  const captured = wrap(forward, (self, keywords, run) => {
    const isAsked = (key: string): boolean => {
      const flag = /^(cross|mask_decoder)_attentions$/.test(key) ? 'output_attentions' : `output_${key}`;
      return flag in keywords ? keywords[flag] : self.config[flag];
    };
    const found = new Map(
      [...(self._can_record_outputs?.keys() ?? [])].filter(isAsked).map((key) => [key, [] as Dynamic[]]),
    );
    const hooks = [...found].flatMap(([key, into]) => [...watch(self, '', key, [], into)]);
    const outer = collecting;
    let output: Dynamic;
    try {
      collecting = found;
      output = run(keywords);
    } finally {
      collecting = outer;
      for (const hook of hooks) hook.remove();
    }
    for (const [key, items] of found) {
      const last = 'vision_hidden_states' in output ? output.vision_hidden_states : output.last_hidden_state;
      if (key === 'hidden_states' && endsWithLastState && last !== undefined) items.splice(-1, 1, last);
      // Two recorders for `attentions` are a decoder's own and its cross-attention, which take turns.
      const keys = key === 'attentions' && recordersOf(self, key).length === 2 ? [key, `cross_${key}`] : [key];
      for (const [turn, name] of keys.entries())
        output.__setitem__(name, asTuple(items.filter((_, i) => i % keys.length === turn)));
    }
    return output;
  });
  return can_return_tuple(captured);
}

/** Adds the inner outputs that the call or the config asks for, such as `hidden_states`, to the result. */
export const capture_outputs = def(
  'capture_outputs(func=, *, tie_last_hidden_states=)',
  (func?: AnyFunction, tie = true) => (func ? capturing(func, tie) : (forward: AnyFunction) => capturing(forward, tie)),
);
