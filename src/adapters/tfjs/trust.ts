/** A way in which a backend's kernels depart from PyTorch, and which a lowering works around. */
export type Flaw =
  /** `x / x` is 1 even for 0 and infinity. */
  | 'divisionShortcut'
  /** `max` and `min` start from ∓1e20. */
  | 'boundedExtremes'
  /** `max` and `min` keep a NaN only where the driver's own `max` does, and NVIDIA's does not. */
  | 'reductionsDropNaN'
  /** A product reads its right operand to the end of a tile, and times zero an infinity there gives NaN. */
  | 'overrunsTiles'
  /** A small product of long sums is split among threads, by a kernel that misreads a transposed right operand. */
  | 'misreadsSplitSums'
  /** Texels hold 2×2 elements. Past an odd edge some kernels leave junk, and products and scatters add it in. */
  | 'dirtyEdges'
  /** `maximum` and `minimum` drop a NaN on the right. */
  | 'extremesDropNaN'
  /** `exp`, `log` and `sigmoid` give finite numbers for NaN, zero or infinity. */
  | 'finiteMath'
  /** `tanh` and `expm1` cancel to nothing near zero. */
  | 'cancelsNearZero'
  /** `sin`, `cos` and `tan` keep four or five digits, and none for a large angle. */
  | 'roughAngles'
  /** Weights are packed once for each buffer, whatever its shape is next time. Only plain matrices multiply fast. */
  | 'cachesWeights';

/** What a backend may be trusted with. */
export interface Trust {
  /** `shared` arrays are the host's own. A `heap` is cheap to read, and a `gpu` is not. */
  readonly memory: 'shared' | 'heap' | 'gpu';
  readonly flaws: readonly Flaw[];
  /** The most terms that one `sum` adds with float32's precision. */
  readonly longestSum: number;
  /** The most terms of which a running total keeps that precision. */
  readonly longestScan: number;
  /** The most elements that kernels tell apart along one axis. */
  readonly longestAxis: number;
  /** Why each of these primitives goes to the host. */
  readonly untrusted: Readonly<Record<string, string>>;
}

/** Shaders pass integers through float32. */
export const LARGEST_EXACT = 2 ** 24;

const because = (reason: string, ...primitives: string[]): Record<string, string> =>
  Object.fromEntries(primitives.map((primitive) => [primitive, reason]));

const EVERYWHERE = {
  ...because('tf.range drifts, and runs on the CPU anyway', 'iota'),
  ...because('tfjs rounds it differently', 'remainder', 'div_floor'),
};

export const MORE_PRECISE = 'the host is more precise';

/** Where reading costs little. */
const NEAR_THE_HOST = {
  ...EVERYWHERE,
  ...because('tfjs would rebuild the whole target', 'put', 'scatter'),
  ...because('tfjs misplaces NaN and ties', 'argSort'),
  ...because(MORE_PRECISE, 'log2', 'log10'),
};

const SHADERS = {
  ...EVERYWHERE,
  ...because('shaders are imprecise near 0 or 1', 'asin', 'acos', 'atan', 'atan2', 'asinh', 'acosh', 'atanh'),
  ...because('shaders are imprecise near 0 and overflow early', 'sinh', 'cosh'),
};

const SHADER_MATH = ['finiteMath', 'cancelsNearZero', 'roughAngles'] as const;

/** By backend name. Any other backend is trusted with nothing. */
export const TRUST: Readonly<Partial<Record<string, Trust>>> = {
  cpu: {
    memory: 'shared',
    flaws: [],
    longestSum: Infinity,
    longestScan: 128,
    longestAxis: Infinity,
    untrusted: NEAR_THE_HOST,
  },
  wasm: {
    memory: 'heap',
    flaws: ['extremesDropNaN', 'cachesWeights'],
    longestSum: 128,
    longestScan: 128,
    longestAxis: Infinity,
    untrusted: {
      ...NEAR_THE_HOST,
      ...because('wasm is imprecise near 0 and for large angles', 'sin', 'cos'),
    },
  },
  webgl: {
    memory: 'gpu',
    flaws: ['divisionShortcut', 'boundedExtremes', 'reductionsDropNaN', 'dirtyEdges', ...SHADER_MATH],
    longestSum: Infinity,
    longestScan: Infinity,
    // A texel's channel is found from the position as a float.
    longestAxis: LARGEST_EXACT,
    untrusted: SHADERS,
  },
  webgpu: {
    memory: 'gpu',
    flaws: ['overrunsTiles', 'misreadsSplitSums', ...SHADER_MATH],
    longestSum: 4096,
    longestScan: Infinity,
    longestAxis: Infinity,
    untrusted: SHADERS,
  },
};
