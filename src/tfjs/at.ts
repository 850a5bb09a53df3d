// The `at` of `tfjs-aten/tfjs`: every op that is a function, over `tf.Tensor`s, with the constants that ops take.
import { Constant, PythonError, checkType, isPlainObject } from '../at/core/index.js';
import * as fft from '../at/generated/namespaces/fft.js';
import * as linalg from '../at/generated/namespaces/linalg.js';
import * as functional from '../at/generated/namespaces/nn.js';
import * as special from '../at/generated/namespaces/special.js';
import * as torch from '../at/generated/namespaces/torch.js';
import * as windows from '../at/generated/namespaces/windows.js';
import { at as library } from '../index.js';
import { cross } from './crossing.js';
import type * as Ops from './generated/ops.js';

type Library = typeof library;

const SHARED = ['Generator', 'Scalar', 'backend_report', 'manual_seed'] as const;

/** The names of the dtypes, the other constants and the error classes. */
type ConstantName = {
  [Name in keyof Library]: Library[Name] extends Constant | (new (message: string) => PythonError) ? Name : never;
}[keyof Library];

/** PyTorch's functions over `tf.Tensor`s. */
export interface At extends Ops.torch, Pick<Library, ConstantName | (typeof SHARED)[number]> {
  readonly fft: Ops.fft;
  readonly linalg: Ops.linalg;
  readonly special: Ops.special;
  readonly signal: { readonly windows: Ops.windows };
  readonly nn: { readonly functional: Ops.nn };
}

function overTfjs(name: string, op: CallableFunction): CallableFunction {
  return (...args: unknown[]) => {
    const keywords = args.at(-1);
    checkType(!(isPlainObject(keywords) && keywords.out), `${name}() takes no out, since a tf.Tensor never changes`);
    return cross(op, args);
  };
}

function liftAll<Namespace>(ops: Record<string, CallableFunction>): Namespace {
  const functions = Object.entries(ops).filter(([name]) => !name.endsWith('_'));
  return Object.fromEntries(functions.map(([name, op]) => [name, overTfjs(name, op)])) as Namespace;
}

const isShared = ([name, value]: [string, unknown]): boolean =>
  value instanceof Constant || Object(value).prototype instanceof PythonError || SHARED.some((one) => one === name);

/** PyTorch's functions over `tf.Tensor`s. They work inside `tf.tidy` and `tf.grad`. */
export const at: At = {
  ...(Object.fromEntries(Object.entries(library).filter(isShared)) as Library),
  ...liftAll<Ops.torch>(torch),
  fft: liftAll(fft),
  linalg: liftAll(linalg),
  special: liftAll(special),
  signal: { windows: liftAll(windows) },
  nn: { functional: liftAll(functional) },
};
