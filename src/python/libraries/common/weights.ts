/** Building a model for a checkpoint, and moving the checkpoint into it. */
import * as at from '../../../index.js';
import { type DType, type Dynamic, type Tensor, nn } from '../../../index.js';
import { type Arguments, NotImplementedError, RuntimeError, ValueError, define, isNone } from '../../core/index.js';
import type { Weights } from './repository.js';

/** Runs `build`, in which random numbers are not drawn for the parameters that `isSkipped` picks. */
export function withoutRandomFills<Result>(
  build: () => Result,
  isSkipped: (tensor: Tensor) => boolean = () => true,
): Result {
  const { prototype } = nn.Parameter as Dynamic;
  const fills = ['uniform_', 'normal_'].filter((name) => !Object.hasOwn(prototype, name));
  for (const name of fills) {
    const fill = prototype[name];
    prototype[name] = function (this: Tensor, ...args: unknown[]) {
      return isSkipped(this) ? this : fill.apply(this, args);
    };
  }
  try {
    return build();
  } finally {
    for (const name of fills) delete prototype[name];
  }
}

export function withDefaultDtype<Result>(dtype: DType | null | undefined, build: () => Result): Result {
  const previous = at.get_default_dtype();
  at.set_default_dtype(dtype ?? previous);
  try {
    return build();
  } finally {
    at.set_default_dtype(previous);
  }
}

/** A dtype, from itself or from its name. */
export function dtypeOf(given: DType | string | null | undefined): DType | null {
  if (typeof given !== 'string') return given ?? null;
  const found = [at.float16, at.bfloat16, at.float32, at.float64].find((one) => String(one) === `torch.${given}`);
  if (found === undefined) throw new ValueError(`'${given}' is not a floating-point dtype`);
  return found;
}

/** Throws for any option that has a value, since each would change the result. */
export function refuse(caller: string, options: Readonly<Record<string, unknown>>, advice = ''): void {
  const names = Object.keys(options).filter((name) => !isNone(options[name]) && options[name] !== false);
  if (names.length === 0) return;
  throw new NotImplementedError(
    `${caller}() does not support ${names.map((name) => `'${name}'`).join(', ')}.${advice}`,
  );
}

/** How a checkpoint fits a model. */
export class Fit {
  /** The model's keys that get no value, either their own or a tied one's. */
  readonly missing: string[] = [];
  readonly unexpected: string[];
  /** Keys whose shapes differ, with the checkpoint's and the model's. */
  readonly mismatched: [string, readonly number[], readonly number[]][] = [];
  /** For each of the model's tensors that gets a value, the checkpoint's keys that have one. */
  private readonly sources = new Map<Tensor, string[]>();

  constructor(
    private readonly model: nn.Module,
    private readonly weights: Weights,
  ) {
    const state = model.state_dict({ keep_vars: true });
    this.unexpected = Object.keys(weights).filter((key) => !Object.hasOwn(state, key));
    for (const [key, tensor] of Object.entries(state).filter(([name]) => name in weights)) {
      const { shape } = weights[key];
      if (String(shape) === String(tensor.shape)) this.sources.set(tensor, [...(this.sources.get(tensor) ?? []), key]);
      else this.mismatched.push([key, shape, tensor.shape]);
    }
    this.missing = Object.keys(state).filter((key) => !this.fills(state[key]) && !(key in weights));
  }

  fills(tensor: Tensor): boolean {
    return this.sources.has(tensor);
  }

  checkShapes(advice = ''): void {
    if (this.mismatched.length === 0) return;
    const lines = this.mismatched.map(
      ([key, theirs, ours]) =>
        `\n\t${key}: [${theirs.join(', ')}] in the checkpoint, [${ours.join(', ')}] in the model`,
    );
    throw new RuntimeError(
      `The checkpoint's shapes do not fit ${this.model.constructor.name}.${advice}${lines.join('')}`,
    );
  }

  /** Moves the values in. Tied tensors stay tied, unless the checkpoint has different values for them. */
  load(dtypeFor = (_key: string, tensor: Tensor): DType => tensor.dtype): void {
    for (const [tensor, [first, ...others]] of this.sources) {
      const valueOf = (key: string): Tensor => this.weights[key].to(dtypeFor(key, tensor)).contiguous();
      tensor.data = valueOf(first);
      for (const key of others.filter((other) => !at.equal(valueOf(other), tensor))) {
        setTensor(this.model, key, tensor instanceof nn.Parameter ? new nn.Parameter(valueOf(key)) : valueOf(key));
      }
    }
  }
}

/** Replaces the parameter or buffer that has a dotted name. */
export function setTensor(model: nn.Module, key: string, tensor: Tensor): void {
  const dot = key.lastIndexOf('.');
  Reflect.set(model.get_submodule(key.slice(0, Math.max(dot, 0))), key.slice(dot + 1), tensor);
}

/** What the models of transformers and of diffusers have in common. */
export class LibraryModel extends nn.Module {
  constructor(...args: Arguments) {
    super();
    this.__init__(...args);
  }

  __init__(..._args: Arguments): void {}

  /** The dtype of the first floating-point parameter. */
  get dtype(): DType {
    const isFloat = (tensor: Tensor) => tensor.is_floating_point();
    return (this.parameters().find(isFloat) ?? this.buffers().find(isFloat))?.dtype ?? at.get_default_dtype();
  }

  get device(): Tensor['device'] {
    return this.parameters()[0]?.device ?? at.device('cpu');
  }

  get is_gradient_checkpointing(): boolean {
    return false;
  }

  /** The number of elements in the parameters. */
  num_parameters(only_trainable = false, exclude_embeddings = false): number {
    const tables = new Set<unknown>(
      this.modules().map((one) => exclude_embeddings && one instanceof nn.Embedding && one.weight),
    );
    const counted = this.parameters().filter((one) => !tables.has(one) && (one.requires_grad || !only_trainable));
    return counted.reduce((sum, one) => sum + one.numel(), 0);
  }

  save_pretrained(..._args: unknown[]): void {
    throw new NotImplementedError('save_pretrained() is not supported. Save the state_dict() with at.save.');
  }

  resize_token_embeddings(..._args: unknown[]): Dynamic {
    throw new NotImplementedError(
      'resize_token_embeddings() is not supported. Assign new layers of the size you need.',
    );
  }

  gradient_checkpointing_enable(..._args: unknown[]): void {
    throw new NotImplementedError(
      'Gradient checkpointing is not supported. Leave the call out: the results are the same.',
    );
  }

  enable_gradient_checkpointing(...args: unknown[]): void {
    this.gradient_checkpointing_enable(...args);
  }

  static {
    define(this, { num_parameters: 'only_trainable=, exclude_embeddings=' });
  }
}
