/**
 * onnxruntime-web on wasm. Weights are initializers, so it packs them once and folds batch norms into them.
 * Its API copies the other inputs in and the result out on every run, and that is part of the time.
 */
import * as ort from 'onnxruntime-web';
import { mapValues } from '../data.js';
import type { Ops, Prepare } from '../engine.js';
import { TINY_ADDS, WORKLOADS } from '../workloads.js';
import { Graph } from './onnx.js';

function opsOn(g: Graph): Ops<string> {
  const scaled = (x: string, factor: number): string => g.op('Mul', [x, g.constant(Float32Array.of(factor), [])]);
  const reshape = (x: string, ...shape: number[]): string => g.op('Reshape', [x, g.ints(...shape)]);
  return {
    add: (a, b) => g.op('Add', [a, b]),
    relu: (x) => g.op('Relu', [x]),
    gelu: (x, approximate) => g.op('Gelu', [x], { approximate }),
    softmax: (x) => g.op('Softmax', [x]),
    sumRows: (x) => g.op('ReduceSum', [x, g.ints(0)], { keepdims: 0 }),
    transpose: (x) => g.op('Transpose', [x]),
    matmul: (a, b) => g.op('MatMul', [a, b]),
    baddbmm: (c, a, b, beta, alpha) => g.op('Add', [scaled(g.op('MatMul', [a, b]), alpha), scaled(c, beta)]),
    linear: (x, weight, bias) => g.op('Gemm', bias ? [x, weight, bias] : [x, weight], { transB: 1 }),
    layerNorm: (...inputs) => g.op('LayerNormalization', inputs),
    causalAttention: (...inputs) => g.op('Attention', inputs, { is_causal: 1 }),
    selfAttention(qkv, tokens, causal, past) {
      const batched = reshape(qkv, 1, tokens, 2304);
      const parts = [0, 768, 1536].map((at) => g.op('Slice', [batched, g.ints(at), g.ints(at + 768), g.ints(2)]));
      if (!past)
        return reshape(
          g.op('Attention', parts, { is_causal: +causal, q_num_heads: 12, kv_num_heads: 12 }),
          tokens,
          768,
        );
      const [q, ...fresh] = parts.map((part) => reshape(part, 1, 12, 1, 64));
      return reshape(
        g.op('Attention', [q, ...fresh.map((row, i) => g.op('Concat', [past[i], row], { axis: 2 }))]),
        1,
        768,
      );
    },
    conv: (x, weight, { stride, padding, groups = 1 }) =>
      g.op('Conv', [x, weight], { pads: Array(4).fill(padding), strides: [stride, stride], group: groups }),
    batchNorm: (...inputs) => g.op('BatchNormalization', inputs),
    maxPool: (x) => g.op('MaxPool', [x], { kernel_shape: [3, 3], strides: [2, 2], pads: [1, 1, 1, 1] }),
    meanPool: (x) => reshape(g.op('GlobalAveragePool', [x]), 1, -1),
  };
}

export async function load(threads: number): Promise<Prepare<ort.Tensor>> {
  ort.env.wasm.numThreads = threads;
  ort.env.logLevel = 'error';
  return async (name, inputs) => {
    const { forward } = WORKLOADS[name === 'tiny_adds' ? 'add' : name];
    if (forward === undefined) return null;
    const graph = new Graph();
    const feeds: Record<string, ort.Tensor> = {};
    const values = mapValues(inputs, ({ data, shape, isWeight }, key) => {
      if (isWeight) return graph.constant(data, shape);
      feeds[key] = new ort.Tensor('float32', data, shape);
      return graph.input(key, shape);
    });
    const output = forward(opsOn(graph), values);
    const session = await ort.InferenceSession.create(graph.encode(output), { executionProviders: ['wasm'] });
    const run = async (tensors = feeds): Promise<ort.Tensor> => (await session.run(tensors))[output];
    const tinyAdds = async (): Promise<ort.Tensor> => {
      let { x } = feeds;
      for (let i = 0; i < TINY_ADDS; i++) x = await run({ x, b: feeds.b });
      return x;
    };
    return { run: name === 'tiny_adds' ? tinyAdds : run, read: (y) => y.data as Float32Array };
  };
}
