import {
  FUNCTION,
  INPLACE_FUNCTION,
  type OpFunction,
  entryPoint,
  overloadsOf,
  standingFor,
  withForm,
} from './declare.js';
import type { CallingForm, Overload } from './overload.js';

/** What `at.ops.aten` holds under a name: a function over all the overloads, with each one as a property. */
type Packet = OpFunction & Record<string, OpFunction>;

/**
 * In-place forms and aliases inherit their overload's name. These are the ones for which ATen has another, or, where
 * that is null, none.
 */
const ATEN_SPELLINGS: Readonly<Record<string, string | null>> = {
  '__and__.Scalar_Tensor': null,
  '__lshift__.Scalar_Tensor': null,
  '__lshift__.Tensor_Scalar': 'Scalar',
  '__or__.Scalar_Tensor': null,
  '__rshift__.Scalar_Tensor': null,
  '__rshift__.Tensor_Scalar': 'Scalar',
  '__xor__.Scalar_Tensor': null,
  'bernoulli.float': null,
  'fill_diagonal.default': null,
  'float_power_.Tensor_Scalar': 'Scalar',
  'float_power_.Tensor_Tensor': 'Tensor',
  'floor_divide.Tensor': null,
  'floor_divide_.default': null,
  'ldexp_.Tensor': 'default',
  'normal.default': null,
  'pow_.Tensor_Scalar': 'Scalar',
  'pow_.Tensor_Tensor': 'Tensor',
  'special_xlogy.Scalar_Other': 'other_scalar',
  'special_xlogy.Scalar_Self': 'self_scalar',
  'special_xlogy.Tensor': 'default',
  'split_copy.sizes': null,
  'swapdims.int': 'default',
  'swapdims_.int': 'default',
  'transpose_.int': 'default',
  'unsafe_split.sizes': null,
};

/** The names that an overload has within a packet. */
export function packetKeys(packet: string, { overloadName, definition }: Overload): string[] {
  return [overloadName, ...(definition.also ?? [])].flatMap((key) => {
    const spelling = ATEN_SPELLINGS[`${packet}.${key}`];
    return spelling === undefined ? key : (spelling ?? []);
  });
}

function packetOf(name: string, overloads: readonly Overload[], form: CallingForm): Packet {
  const packet = entryPoint(name, overloads, form) as Packet;
  for (const overload of overloads) {
    const entry = standingFor([overload], entryPoint(name, [overload], form));
    for (const key of packetKeys(name, overload)) packet[key] = entry;
    if (form === FUNCTION && overload.forms.includes('out')) packet.out = packet;
  }
  return packet;
}

/** An op's overloads in each of its two packets: under its own name, and under the in-place one. */
export function packetOverloads(overloads: readonly Overload[]): [plain: Overload[], inplace: Overload[]] {
  const ofAten = overloads.filter(({ isAten }) => isAten);
  return [ofAten, withForm(ofAten, 'inplace', 'function_', 'nn_', 'aten_')];
}

/** The packets of `ops`, by name. Few programs use many, so each is made when it is first read. */
export function packetsOf(...ops: readonly unknown[]): Record<string, Packet> {
  const packets: Record<string, Packet> = Object.create(null);
  const add = (name: string, overloads: readonly Overload[], form: CallingForm): void => {
    if (overloads.length === 0) return;
    if (name in packets) throw new SyntaxError(`aten::${name} is declared twice`);
    let packet: Packet | undefined;
    Object.defineProperty(packets, name, { enumerable: true, get: () => (packet ??= packetOf(name, overloads, form)) });
  };
  for (const op of ops) {
    const overloads = overloadsOf(op) ?? [];
    const [{ name }, [plain, inplace]] = [overloads[0], packetOverloads(overloads)];
    add(name, plain, FUNCTION);
    add(`${name}_`, inplace, INPLACE_FUNCTION);
  }
  return packets;
}
