// Before PyTorch 0.2, pointwise ops took any tensors with equal element counts as flat.
import { Flag, Tensor, check, is_expandable_to, sameShape, warn } from '../core/index.js';
import { EVERY_CALL, Mode } from './modes.js';
import type { Overload } from './overload.js';
import type { Arguments } from './signature.js';

const legacy = { warns: false, fallsBack: false };

const FALLING_BACK = 'have the same number of elements.  Falling back to deprecated pointwise behavior.';

const sizeFromEnd = ({ sizes }: Tensor, back: number): number => sizes.at(-1 - back) ?? 1;

function areBroadcastable(a: Tensor, b: Tensor): boolean {
  return a.sizes.every((_, back) => {
    const [first, second] = [sizeFromEnd(a, back), sizeFromEnd(b, back)];
    return first === second || first === 1 || second === 1;
  });
}

/** Warns as the switches ask, and gives the arguments to compute with. */
function legacyArguments({ schema }: Overload, args: Arguments, isInplace: boolean): Arguments {
  const tensors = args as Record<string, Tensor>;
  const names = schema.tensorNames.filter(
    (name) => args[name] instanceof Tensor && !(tensors[name].flags & Flag.wrappedNumber),
  );
  const [firstName, ...others] = names;
  const first = tensors[firstName];
  const differing = others.filter((name) => !sameShape(tensors[name].sizes, first.sizes));
  if (differing.length === 0) return args;

  if (legacy.fallsBack && !isInplace) {
    for (const name of names) check(!sameShape(tensors[name].sizes, [0]), `can't expand empty tensor ${name}`);
  }
  const misfits = differing.filter((name) =>
    isInplace
      ? !is_expandable_to(tensors[name].sizes, first.sizes)
      : !names.every((other) => areBroadcastable(tensors[name], tensors[other])),
  );
  const isAsLong = (name: string): boolean => tensors[name].numel() === first.numel();

  if (misfits.length === 0) {
    for (const name of legacy.warns ? differing.filter(isAsLong) : []) {
      warn(
        `${isInplace ? `${firstName} and ${name}` : `${name} and ${firstName}`} do not have the same shape, but are ` +
          'broadcastable, and have the same number of elements.  Changing behavior in a backwards incompatible ' +
          'manner to broadcasting rather than viewing as 1-dimensional.',
      );
    }
    return args;
  }
  if (!legacy.fallsBack || first.numel() === 0 || !others.every(isAsLong)) return args;
  if (isInplace)
    for (const name of misfits) warn(`${name} is not broadcastable to ${firstName}, but they ${FALLING_BACK}`);
  else warn(`${new Intl.ListFormat('en').format(names)} not broadcastable, but ${FALLING_BACK}`);
  return { ...args, ...Object.fromEntries(differing.map((name) => [name, tensors[name].reshape(first.sizes)])) };
}

// Off while an op runs, since the ops that it calls are not the user's.
const legacyMode: Mode = new Mode('legacy', 0, ({ overload, args, isInplace }, passOn) =>
  overload.definition.runsUserCode
    ? passOn(args)
    : legacyMode.suspended(() =>
        passOn(overload.definition.broadcasts ? legacyArguments(overload, args, isInplace) : args),
      ),
);

export type LegacySetting = keyof typeof legacy;

export const isLegacy = (setting: LegacySetting): boolean => legacy[setting];

export function setLegacy(setting: LegacySetting, value: boolean): void {
  legacy[setting] = value;
  legacyMode.wakeOn(legacy.warns || legacy.fallsBack ? EVERY_CALL : 0);
}
