import { CPU, type Device, type DeviceLike, device as parseDevice } from './device.js';
import { uint8 } from './dtype.js';
import { check, checkType, checkValue } from './errors.js';
import { isPlainObject, narrowInt64 } from './scalar.js';
import { isContiguous } from './strides.js';
import { Tensor, newTensor } from './tensor.js';
import { STATE_WORDS, Twister } from './twister.js';

/** Where PyTorch keeps each field in the bytes of a state, so that states pass between the two libraries. */
const FIELD = { seed: 0, left: 8, isSeeded: 12, next: 16, words: 24, spare: 5024, hasSpare: 5040 };
const STATE_BYTES = 5056;

function bytesOf(state: Tensor): DataView {
  const { buffer, byteOffset } = state.storage.read(uint8);
  return new DataView(buffer, byteOffset + state.offset, STATE_BYTES);
}

/** A source of random numbers. For a seed, it gives the numbers that PyTorch gives on a CPU. */
export class Generator {
  readonly device: Device = CPU;
  private seedValue = 67280421310721n;
  private current: Twister | null = null;

  /** The device is accepted and changes nothing. */
  constructor(device: DeviceLike | { device: DeviceLike } = CPU) {
    parseDevice(isPlainObject(device) ? (device.device as DeviceLike) : (device as DeviceLike));
  }

  /** @internal */
  get twister(): Twister {
    return (this.current ??= new Twister(Number(BigInt.asIntN(32, this.seedValue))));
  }

  /** Starts the sequence that belongs to a seed. */
  manual_seed(seed: number | bigint): this {
    check(
      typeof seed === 'bigint' || Number.isInteger(seed),
      () => `manual_seed expected a long, but got ${typeof seed === 'number' ? 'float' : typeof seed}`,
    );
    checkValue(seed >= -(2n ** 63n) && seed < 2n ** 64n, 'Overflow when unpacking long long');
    this.seedValue = BigInt.asUintN(64, BigInt(seed));
    this.current = null;
    return this;
  }

  /** Starts from an unpredictable seed, and returns it. */
  seed(): number {
    const seed = Math.floor(Math.random() * 2 ** 53);
    this.manual_seed(seed);
    return seed;
  }

  /** The seed that the sequence started from. */
  initial_seed(): number | bigint {
    return narrowInt64(this.seedValue);
  }

  /** The position in the sequence, as a uint8 tensor in PyTorch's layout. */
  get_state(): Tensor {
    const { words, used, spareNormal } = this.twister;
    const isUntouched = words[0] === Number(BigInt.asIntN(32, this.seedValue));
    const state = newTensor([STATE_BYTES], uint8);
    const bytes = bytesOf(state);
    bytes.setBigUint64(FIELD.seed, this.seedValue, true);
    bytes.setInt32(FIELD.left, STATE_WORDS + 1 - used, true);
    bytes.setInt32(FIELD.isSeeded, 1, true);
    bytes.setInt32(FIELD.next, isUntouched ? 0 : used, true);
    words.forEach((word, i) => bytes.setInt32(FIELD.words + 8 * i, word, true));
    bytes.setFloat64(FIELD.spare, spareNormal ?? 0, true);
    bytes.setInt32(FIELD.hasSpare, Number(spareNormal !== null), true);
    return state;
  }

  /** Returns to a position that `get_state` gave, here or in PyTorch. */
  set_state(state: Tensor): this {
    checkType(state instanceof Tensor && state.dtype === uint8, 'RNG state must be a torch.ByteTensor');
    check(isContiguous(state), 'RNG state must be contiguous');
    check(
      state.numel() === STATE_BYTES,
      () =>
        `Expected a CPUGeneratorImplState of size ${STATE_BYTES} but found the input RNG state size to be ${state.numel()}`,
    );
    const bytes = bytesOf(state);
    const left = bytes.getInt32(FIELD.left, true);
    check(bytes.getInt32(FIELD.isSeeded, true) === 1 && left > 0 && left <= STATE_WORDS, 'Invalid mt19937 state');
    const { twister } = this.manual_seed(bytes.getBigUint64(FIELD.seed, true));
    for (let i = 0; i < STATE_WORDS; i++) twister.words[i] = bytes.getInt32(FIELD.words + 8 * i, true);
    twister.used = STATE_WORDS + 1 - left;
    twister.spareNormal = bytes.getInt32(FIELD.hasSpare, true) ? bytes.getFloat64(FIELD.spare, true) : null;
    return this;
  }

  /** A new generator at the same position. */
  clone_state(): Generator {
    return new Generator().set_state(this.get_state());
  }
}
