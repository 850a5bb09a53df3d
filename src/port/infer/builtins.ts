/** The kinds of what Python's built-in functions and methods give. */
import { type Call, type Expression, numberIn } from '../parse/index.js';
import { STR_RESULTS } from '../tables/builtins.js';
import { byName } from '../tables/torch.js';
import {
  INT,
  type Kind,
  NATURAL,
  NEVER,
  NONE,
  UNKNOWN,
  container,
  isArray,
  isNumeric,
  isTensorLike,
  iterated,
  join,
  joinAll,
  required,
  tupleOf,
} from './kinds.js';
import type { Flow } from './knowledge.js';

const strResults = byName(STR_RESULTS);

const FIXED = byName({
  bool: 'all any bool callable hasattr isinstance issubclass',
  int: 'int ord',
  float: 'float',
  str: 'str repr format chr hex bin oct',
});

export function builtInCall({ knowledge }: Flow, name: string, { args, keywords }: Call): Kind {
  const kinds = args.map((arg) => (arg.type === 'starred' ? UNKNOWN : knowledge.of(arg)));
  const [first = NEVER] = kinds;
  const item = iterated(first);
  const isSpread = args.some(({ type }) => type === 'starred');
  switch (name) {
    case 'len':
      return NATURAL;
    case 'range': {
      const isNatural = args.length === 1 || (first.isNatural && (args.length === 2 || (numberIn(args[2]) ?? 0) > 0));
      return container('iterator', isNatural && !isSpread ? NATURAL : INT);
    }
    case 'list':
    case 'sorted':
      return container('list', item);
    case 'tuple':
    case 'set':
      return container(name, item);
    case 'reversed':
    case 'iter':
      return container('iterator', item);
    case 'next':
      return joinAll([item, ...kinds.slice(1)]);
    case 'enumerate':
      return container('iterator', tupleOf([args.length + keywords.length === 1 ? NATURAL : INT, item]));
    case 'zip':
      return container('iterator', isSpread ? UNKNOWN : tupleOf(kinds.map(iterated)));
    case 'map':
    case 'filter':
      return container('iterator', UNKNOWN);
    case 'dict':
      return container('dict', UNKNOWN, UNKNOWN);
    case 'abs':
      return first.is === 'never' || isNumeric(first) || first.is === 'tensor' ? required(first) : UNKNOWN;
    case 'round':
      return args.length === 1 && keywords.length === 0
        ? first.is === 'never' || isNumeric(first)
          ? INT
          : UNKNOWN
        : UNKNOWN;
    case 'min':
    case 'max':
      return keywords.some((one) => one.name !== 'key') ? UNKNOWN : args.length === 1 ? item : required(joinAll(kinds));
    case 'sum':
      // The sum of nothing is the int 0.
      return args.length + keywords.length === 1 && (item.is === 'never' || isNumeric(item))
        ? join(item.is === 'never' ? NEVER : NATURAL, required(item))
        : UNKNOWN;
    default:
      return knowledge.annotations.fact(FIXED.get(name));
  }
}

/** The subject of the fact that says which numbers and strings a program stores in containers that have other names. */
const ALIASED = Symbol('aliased');

const isScalar = (kind: Kind): boolean => isNumeric(kind) || kind.is === 'str' || kind.is === 'bool';

function noteAliased({ knowledge, program, scope }: Flow, holder: Expression, item: Kind): void {
  const variable = program.variableOf(holder);
  const isOwn =
    variable?.scope.frame === scope &&
    variable.writes.every(
      (write) =>
        write.type === 'update' ||
        (write.type === 'assign' && !/^(name|attribute|subscript)$/.test(write.value?.type ?? '')),
    );
  const isShared = holder.type === 'name' && !isOwn && !isTensorLike(knowledge.of(holder));
  if (isShared && !scope.module.isLibrary && isScalar(item)) knowledge.facts.add(ALIASED, required(item));
}

/** A new list or dict. Whatever the program stores through an alias, such as a parameter, may end up in it. */
export function mutable({ knowledge, scope }: Flow, kind: Kind): Kind {
  const { is, item } = kind;
  const isExposed = (is === 'list' || is === 'dict') && item !== undefined && isScalar(item) && !scope.module.isLibrary;
  return isExposed ? { ...kind, item: join(item, knowledge.facts.read(ALIASED)) } : kind;
}

/** Notes that a container has been given more items. */
export function widen(flow: Flow, holder: Expression, item: Kind, key: Kind = NEVER): void {
  const kind = flow.knowledge.of(holder);
  noteAliased(flow, holder, item);
  if (kind.item === undefined || kind.is === 'tuple') return;
  const { item: items, key: keys } = container(kind.is, join(kind.item, item), kind.key && join(kind.key, key));
  const wider = { ...kind, item: items, key: keys };
  if (holder.type === 'subscript') widen(flow, holder.object, wider);
  else if (holder.type === 'name' || holder.type === 'attribute') flow.assign(holder, wider);
}

function dictMethod(flow: Flow, holder: Expression, name: string, kinds: readonly Kind[]): Kind {
  const dict = flow.knowledge.of(holder);
  const { key = UNKNOWN, item = UNKNOWN } = dict;
  if (name === 'update') widen(flow, holder, UNKNOWN, UNKNOWN);
  if (name === 'setdefault') widen(flow, holder, UNKNOWN, kinds[0]);
  if (name === 'get') return join(item, kinds[1] ?? NONE);
  if (name === 'pop') return join(item, kinds[1] ?? NEVER);
  if (name === 'copy') return required(dict);
  const viewed = { keys: key, values: item, items: tupleOf([key, item]) }[name];
  return viewed ? container('iterator', viewed) : UNKNOWN;
}

/** A method of a string, a container, or a list of modules. */
export function containerMethod(flow: Flow, holder: Expression, name: string, { args }: Call): Kind {
  const kind = flow.knowledge.of(holder);
  const kinds = args.map((arg) => (arg.type === 'starred' ? UNKNOWN : flow.knowledge.of(arg)));
  const last = kinds.at(-1) ?? UNKNOWN;
  if (kind.is === 'str') return flow.knowledge.annotations.fact(strResults.get(name));
  if (kind.is === 'dict') return dictMethod(flow, holder, name, kinds);
  if (name === 'append' || name === 'insert' || name === 'add') widen(flow, holder, last);
  if (name === 'extend' || name === 'update') widen(flow, holder, iterated(last));
  if (name === 'pop') return kind.item ?? UNKNOWN;
  if (name === 'copy') return required(kind);
  return isArray(kind) && (name === 'index' || name === 'count' || name === 'numel') ? NATURAL : UNKNOWN;
}
