// Exported programs call ops by ATen's overload and argument names, and leave out arguments that have their defaults.
import { describe, expect, it } from 'vitest';
import '../../src/at/tensor/generated/methods.js';
import { overloadsOf } from '../../src/at/dispatch/declare.js';
import { atenPackets } from '../../src/at/generated/packets.js';
import { type Parameter, parseSchema } from '../../src/at/dispatch/schema.js';
import { parameterName } from '../../src/at/export/aten.js';
import { readCases } from '../cases.js';

const recorded = readCases('test/export', 'schemas') as unknown as { op: string; schema: string; core: boolean }[];
const schemas = new Map(recorded.map(({ op, schema }) => [op, schema]));
const declared = new Map(
  Object.entries(atenPackets).flatMap(([name, packet]) =>
    Object.entries(packet).flatMap(([key, entry]) =>
      key === 'out' ? [] : [[`${name}.${key}`, overloadsOf(entry)![0]] as const],
    ),
  ),
);

/** PyTorch prints enums as their numbers, and a repeated default in full. */
function defaultOf({ defaultText = 'None' }: Parameter) {
  const text = ({ Mean: '1', long: '4', contiguous_format: '0' }[defaultText] ?? defaultText).replace(/["' ]/g, '');
  const single = text.replace(/^\[(-?\d+)(,\1)*\]$/, '$1');
  return Number.isNaN(Number(single)) ? single : Number(single);
}

describe('at.ops.aten', () => {
  it('has every core overload', () => {
    expect(
      recorded.filter(({ op, core }) => core && !op.split('.').reduce((owner, key) => Object(owner)[key], atenPackets)),
    ).toEqual([]);
  });

  it('has no overload that ATen lacks', () => {
    expect([...declared.keys()].filter((op) => !schemas.has(op))).toEqual([]);
  });

  it('has the functional and in-place overloads of each of its ops', () => {
    // These take a storage or named dimensions, write to `out`, run only on CUDA, or are never traced.
    const isExempt =
      /Storage|Dimname|\*.*Tensor\(\w!\)|mm\.dtype|^(_ctc_loss\w*\.Tensor|_convolution\.dep|is_contiguous)/;
    const missing = recorded.filter(
      ({ op, schema }) => op.replace(/_?\..*/, '') in atenPackets && !declared.has(op) && !isExempt.test(schema),
    );
    expect(missing.map(({ op }) => op)).toEqual([]);
  });

  it("takes each of ATen's arguments by its name, with its type and default", () => {
    const differences = [...declared].flatMap(([op, overload]) => {
      // It gives a dtype, which no graph holds.
      if (op.startsWith('result_type.Scalar_')) return [];
      const { parameters, returns } = parseSchema(schemas.get(op)!.replace(/\(\$?\w!?( -> [^)]*)?\)/g, ''));
      const wrong = parameters.filter((theirs) => {
        const ours = overload.schema.parameters.find(({ name }) => name === parameterName(overload, theirs.name));
        if (ours === undefined) return true;
        const isWider = ours.type === 'Scalar' || (theirs.type === 'Scalar' && overload.definition.takesNumbers);
        // `randint` and `randperm` choose int64 themselves, so that `out` can choose instead.
        const isChosen = op.startsWith('rand') && theirs.name === 'dtype';
        const hasDefault = theirs.defaultText === undefined || isChosen || defaultOf(ours) === defaultOf(theirs);
        return !(ours.type === theirs.type || isWider) || (theirs.isOptional && !ours.isOptional) || !hasDefault;
      });
      const isSameResult =
        String(returns.map(({ type }) => type)) === String(overload.schema.returns.map(({ type }) => type));
      return [...wrong.map(({ name }) => `${op} ${name}`), ...(isSameResult ? [] : [`${op} result`])];
    });
    expect(differences).toEqual([]);
  });
});
