/** Every workload's inputs, in PyTorch's layouts, and what it computes. `engines/pytorch.py` mirrors the latter. */
import type { Spec } from './data.js';
import type { Ops } from './engine.js';

type Specs = Record<string, Spec>;
type Forward = <T>(ops: Ops<T>, p: Record<string, T>) => T;

export interface Workload {
  readonly about: string;
  readonly inputs: Specs;
  /** A training step has none. `engines/training.ts` spells those out. */
  readonly forward?: Forward;
}

export const TINY_ADDS = 1000;

const input = (shape: number[], scale = 1): Spec => ({ shape, scale, centre: 0, isWeight: false });
const weight = (shape: number[], scale = 1, centre = 0): Spec => ({ shape, scale, centre, isWeight: true });
const filters = (...shape: number[]): Spec => weight(shape, Math.sqrt(3 / shape.slice(1).reduce((a, b) => a * b)));
const dense = (name: string, ...shape: number[]): Specs => ({
  [`${name}W`]: filters(...shape),
  [`${name}B`]: weight([shape[0]], 0.1),
});
const norm = (name: string, size: number): Specs => ({
  [`${name}W`]: weight([size], 0.2, 1),
  [`${name}B`]: weight([size], 0.1),
});
const layers = (count: number): number[] => [...Array(count).keys()];
const joined = (parts: Specs[]): Specs => Object.assign({}, ...parts);

function layerSpecs(layer: number, width = 768): Specs {
  const shapes = { qkv: [3 * width, width], proj: [width, width], up: [4 * width, width], down: [width, 4 * width] };
  return joined([
    norm(`${layer}.ln1`, width),
    norm(`${layer}.ln2`, width),
    ...Object.entries(shapes).map(([name, shape]) => dense(`${layer}.${name}`, ...shape)),
  ]);
}

function partsOf<T>(
  ops: Ops<T>,
  p: Record<string, T>,
  layer: number,
): Record<'linear' | 'norm', (name: string, x: T) => T> {
  return {
    linear: (name, x) => ops.linear(x, p[`${layer}.${name}W`], p[`${layer}.${name}B`]),
    norm: (name, x) => ops.layerNorm(x, p[`${layer}.${name}W`], p[`${layer}.${name}B`]),
  };
}

export function gptLayer<T>(ops: Ops<T>, p: Record<string, T>, layer: number, x: T, attend: (qkv: T) => T): T {
  const { linear, norm } = partsOf(ops, p, layer);
  const mixed = ops.add(x, linear('proj', attend(linear('qkv', norm('ln1', x)))));
  return ops.add(mixed, linear('down', ops.gelu(linear('up', norm('ln2', mixed)), 'tanh')));
}

const bert: Forward = (ops, p) =>
  layers(12).reduce((x, layer) => {
    const { linear, norm } = partsOf(ops, p, layer);
    const mixed = norm('ln1', ops.add(x, linear('proj', ops.selfAttention(linear('qkv', x), 128, false))));
    return norm('ln2', ops.add(mixed, linear('down', ops.gelu(linear('up', mixed), 'none'))));
  }, p.x);

const gpt2: Forward = (ops, p) => {
  const hidden = layers(12).reduce(
    (x, i) => gptLayer(ops, p, i, x, (qkv) => ops.selfAttention(qkv, 1, false, [p[`${i}.keys`], p[`${i}.values`]])),
    p.x,
  );
  return ops.linear(ops.layerNorm(hidden, p.lnW, p.lnB), p.head);
};

/** The channels into and out of each residual block. */
const RESNET_BLOCKS = [64, 64, 128, 128, 256, 256, 512, 512].map((width, i, all) => [all[i - 1] ?? 64, width]);

const convSpecs = (name: string, to: number, from: number, side: number): Specs => ({
  [name]: filters(to, from, side, side),
  ...norm(name, to),
  [`${name}Mean`]: weight([to], 0.1),
  [`${name}Var`]: weight([to], 0.2, 1),
});

function resnet18<T>(ops: Ops<T>, p: Record<string, T>): T {
  const conv = (name: string, x: T, stride: number, padding: number): T =>
    ops.batchNorm(
      ops.conv(x, p[name], { stride, padding }),
      p[`${name}W`],
      p[`${name}B`],
      p[`${name}Mean`],
      p[`${name}Var`],
    );
  const features = RESNET_BLOCKS.reduce(
    (x, [from, to], i) => {
      const main = conv(`${i}.second`, ops.relu(conv(`${i}.first`, x, to / from, 1)), 1, 1);
      return ops.relu(ops.add(main, from === to ? x : conv(`${i}.skip`, x, 2, 0)));
    },
    ops.maxPool(ops.relu(conv('stem', p.x, 2, 3))),
  );
  return ops.linear(ops.meanPool(features), p.fcW, p.fcB);
}

const square = input([1024, 1024], 4);
const batches = { a: input([32, 128, 64]), b: input([32, 64, 128]) };
const heads = (tokens: number, scale = 1): Spec => input([1, 12, tokens, 64], scale);
const linear = (rows: number): Workload => ({
  about: `${rows}×768 to 3072`,
  inputs: { x: input([rows, 768]), ...dense('fc', 3072, 768) },
  forward: (ops, p) => ops.linear(p.x, p.fcW, p.fcB),
});

export const OPERATIONS: Record<string, Workload> = {
  mm: {
    about: '512³',
    inputs: { a: input([512, 512]), b: input([512, 512]) },
    forward: (ops, p) => ops.matmul(p.a, p.b),
  },
  linear: linear(128),
  linear1: linear(1),
  bmm: { about: '32 of 128×64×128', inputs: batches, forward: (ops, p) => ops.matmul(p.a, p.b) },
  baddbmm: {
    about: 'likewise',
    inputs: { c: input([128, 128]), ...batches },
    forward: (ops, p) => ops.baddbmm(p.c, p.a, p.b, 0.5, 2),
  },
  conv: {
    about: '3×3, 64 channels, 56²',
    inputs: { x: input([1, 64, 56, 56]), w: filters(64, 64, 3, 3) },
    forward: (ops, p) => ops.conv(p.x, p.w, { stride: 1, padding: 1 }),
  },
  depthwise: {
    about: '3×3, 96 channels, 56²',
    inputs: { x: input([1, 96, 56, 56]), w: filters(96, 1, 3, 3) },
    forward: (ops, p) => ops.conv(p.x, p.w, { stride: 1, padding: 1, groups: 96 }),
  },
  add: { about: '1024² and a row', inputs: { x: square, b: input([1024]) }, forward: (ops, p) => ops.add(p.x, p.b) },
  gelu: { about: '1024²', inputs: { x: square }, forward: (ops, p) => ops.gelu(p.x, 'none') },
  softmax: { about: '1024²', inputs: { x: square }, forward: (ops, p) => ops.softmax(p.x) },
  layer_norm: {
    about: '1024²',
    inputs: { x: square, ...norm('ln', 1024) },
    forward: (ops, p) => ops.layerNorm(p.x, p.lnW, p.lnB),
  },
  sum0: { about: '1024²', inputs: { x: square }, forward: (ops, p) => ops.sumRows(p.x) },
  transpose: { about: '1024², copied', inputs: { x: square }, forward: (ops, p) => ops.transpose(p.x) },
  attention: {
    about: 'causal, 12 heads, 128×64',
    inputs: { q: heads(128, 2), k: heads(128, 2), v: heads(128) },
    forward: (ops, p) => ops.causalAttention(p.q, p.k, p.v),
  },
  tiny_adds: {
    about: `${TINY_ADDS} calls on 4 elements`,
    inputs: { x: input([4]), b: input([4]) },
    forward: (ops, { x, b }) => {
      for (let i = 0; i < TINY_ADDS; i++) x = ops.add(x, b);
      return x;
    },
  },
  block: {
    about: 'a GPT-2 layer, 128 tokens',
    inputs: { x: input([128, 768]), ...layerSpecs(0) },
    forward: (ops, p) => gptLayer(ops, p, 0, p.x, (qkv) => ops.selfAttention(qkv, 128, true)),
  },
};

export const JOBS: Record<string, Workload> = {
  resnet18: {
    about: 'one 224² image',
    inputs: joined([
      { x: input([1, 3, 224, 224]), ...convSpecs('stem', 64, 3, 7), ...dense('fc', 1000, 512) },
      ...RESNET_BLOCKS.flatMap(([from, to], i) => [
        convSpecs(`${i}.first`, to, from, 3),
        convSpecs(`${i}.second`, to, to, 3),
        from === to ? {} : convSpecs(`${i}.skip`, to, from, 1),
      ]),
    ]),
    forward: resnet18,
  },
  bert: {
    about: 'BERT-base encoder, 128 tokens',
    inputs: joined([{ x: input([128, 768]) }, ...layers(12).map((i) => layerSpecs(i))]),
    forward: bert,
  },
  gpt2: {
    about: 'GPT-2 small, the 128th token',
    inputs: joined([
      { x: input([1, 768]), ...norm('ln', 768), head: filters(50257, 768) },
      ...layers(12).map((i) => ({ ...layerSpecs(i), [`${i}.keys`]: heads(127), [`${i}.values`]: heads(127) })),
    ]),
    forward: gpt2,
  },
  train_cnn: {
    about: '2 convolutions, 2 linear layers, 64 images of 28², SGD',
    inputs: joined([
      { x: input([64, 1, 28, 28]) },
      dense('conv1', 32, 1, 3, 3),
      dense('conv2', 64, 32, 3, 3),
      dense('fc1', 128, 9216),
      dense('fc2', 10, 128),
    ]),
  },
  train_gpt: {
    about: '4 layers of width 128, 8×64 tokens, AdamW',
    inputs: joined([
      { tokens: weight([256, 128]), positions: weight([64, 128]), ...norm('ln', 128), head: filters(256, 128) },
      ...layers(4).map((i) => layerSpecs(i, 128)),
    ]),
  },
};

export const WORKLOADS: Record<string, Workload> = { ...OPERATIONS, ...JOBS };
