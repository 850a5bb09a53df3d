import {
  type Attribute,
  type Compare,
  type Comprehension,
  type Expression,
  type Subscript,
  childrenOf,
  numberIn,
} from '../parse/index.js';
import type { Meaning } from '../resolve/index.js';
import { INT_FIELDS } from '../tables/torch.js';
import { callKind } from './calls.js';
import {
  BOOL,
  FLOAT,
  INT,
  type Kind,
  NATURAL,
  NEVER,
  NONE,
  STR,
  TENSOR,
  UNKNOWN,
  claimed,
  container,
  isModule,
  isNumeric,
  isTensorLike,
  isVague,
  iterated,
  join,
  joinAll,
  required,
  tupleOf,
} from './kinds.js';
import { type Flow, type State, joinStates } from './knowledge.js';
import { externalValue, tensorAttribute } from './library.js';
import { split, usedAsTensor } from './narrowing.js';
import { binaryKind } from './operators.js';

function ofMeaning(flow: Flow, meaning: Meaning): Kind {
  const { knowledge } = flow;
  if (meaning.is === 'external') return externalValue(meaning, knowledge);
  if (meaning.is !== 'variable') return meaning.path === '__name__' ? STR : UNKNOWN;
  const { variable } = meaning;
  return (variable.isSetFromInside ? undefined : flow.state.get(variable)) ?? knowledge.facts.expect(variable);
}

const isConfig = (node: Expression): boolean =>
  (node.type === 'name' ? node.id : node.type === 'attribute' && node.name) === 'config';

function ofAttribute(flow: Flow, { object, name }: Attribute): Kind {
  const { knowledge } = flow;
  let owner = flow.kindOf(object);
  if (name === 'saved_tensors') return container('tuple', UNKNOWN);
  if (name === 'shape' && !knowledge.hasNumPy(flow.scope.module) && !knowledge.classes.methodNames.has(name))
    owner = usedAsTensor(flow, object);
  if (owner.is === 'never') return NEVER;
  if (owner.is === 'tensor') return tensorAttribute(owner, name, knowledge);
  if (name === '__name__') return STR;
  if (owner.is === 'tuple' && owner.item?.is === 'tensor') return TENSOR;
  if (name === 'weight' && /^nn\.(Linear|Conv|Embedding)/.test(owner.name ?? '')) return TENSOR;
  if (owner.is === 'layer' && owner.result?.isFloating && (name === 'weight' || name === 'bias'))
    return join(TENSOR, NONE);
  if (name === 'training' && isModule(owner)) return BOOL;
  // NumPy's arrays have one too.
  if (isVague(owner) && name === 'shape') return claimed(container('sequence', INT));
  if (isVague(owner) && isConfig(object)) return knowledge.ofSetting(name);
  if (owner.is !== 'instance' || owner.of === undefined) {
    const isInt = name === 'ndim' || (INT_FIELDS.test(name) && owner.name !== undefined);
    return isInt ? claimed(INT) : UNKNOWN;
  }
  const methods = owner.of.method(name) ? owner.of.overloads(name) : [];
  if (methods.length === 0) return knowledge.ofField(owner.of, name);
  const areGetters = methods.every(({ role, decorators }) => role === 'get' && decorators.length === 0);
  return areGetters ? joinAll(methods.map(({ definition }) => knowledge.resultOf(definition))) : UNKNOWN;
}

const isSlice = ({ type }: Expression): boolean => type === 'slice';

function ofSubscript(flow: Flow, { object, index }: Subscript): Kind {
  let owner = flow.kindOf(object);
  const key = flow.kindOf(index);
  const spansDimensions =
    index.type === 'tuple' && index.items.some((item) => isSlice(item) || item.type === 'ellipsis');
  if (spansDimensions && (owner.is === 'output' || !flow.knowledge.hasNumPy(flow.scope.module)))
    owner = usedAsTensor(flow, object);
  if (owner.is === 'never' || owner.is === 'tensor' || owner.is === 'str') return required(owner);
  if (owner.is === 'dict') return owner.item ?? UNKNOWN;
  if (owner.is === 'output') return isSlice(index) ? UNKNOWN : owner;
  if (owner.is === 'iterator' || owner.item === undefined) return UNKNOWN;
  if (isSlice(index)) return { ...required(owner), items: undefined };
  if (key.is === 'never') return NEVER;
  // A key of unknown kind may be a slice, but only where the program makes one.
  const mayBeSlice = isVague(key) && /\bslice\(/.test(flow.scope.module.text);
  const position = numberIn(index);
  return mayBeSlice ? UNKNOWN : ((position === undefined ? undefined : owner.items?.at(position)) ?? owner.item);
}

function ofComparison(flow: Flow, { operators, operands }: Compare): Kind {
  const kinds = operands.map(flow.kindOf);
  const results = operators.map((operator, i): Kind => {
    const pair = kinds.slice(i, i + 2);
    if (/^(is|in|not)/.test(operator) || pair.some((one) => one.is === 'str' || one.is === 'none')) return BOOL;
    if (pair.some(({ is }) => is === 'never')) return NEVER;
    if (pair.some(({ is }) => is === 'tensor'))
      return pair.every((one) => isTensorLike(one) || isNumeric(one)) ? TENSOR : UNKNOWN;
    return pair.some((one) => isVague(one) || one.is === 'instance') ? UNKNOWN : BOOL;
  });
  return joinAll(results);
}

function ofComprehension(flow: Flow, { form, clauses, element }: Comprehension): Kind {
  const before = new Map(flow.state);
  for (const { iterable, target, tests } of clauses) {
    flow.assign(target, iterated(flow.kindOf(iterable)));
    for (const test of tests) flow.state = new Map(split(flow, test)[0]);
  }
  const item = flow.kindOf(element);
  flow.state = joinStates([before, flow.state]) as State;
  if (form === 'dict') return container('dict', item.items?.[1] ?? UNKNOWN, item.items?.[0] ?? UNKNOWN);
  return container(form === 'generator' ? 'iterator' : form, item);
}

/** The kind of an expression, given the state before it, which it may change. */
export function evaluate(flow: Flow, node: Expression): Kind {
  const { knowledge, kindOf } = flow;
  const meaning = flow.program.meanings.get(node);
  if (meaning) return ofMeaning(flow, meaning);
  switch (node.type) {
    case 'number':
      // The square of a larger one, such as a seed or a modulus, would need a bigint.
      if (node.kind === 'int')
        return Number(node.text) < (flow.scope.module.isLibrary ? 2 ** 53 : 2 ** 26) ? NATURAL : UNKNOWN;
      return node.kind === 'float' ? FLOAT : UNKNOWN;
    case 'constant':
      return node.value === null ? NONE : typeof node.value === 'string' ? STR : BOOL;
    case 'fstring':
      for (const part of node.parts)
        if (typeof part !== 'string') [part.value, part.spec].forEach((one) => one && kindOf(one));
      return STR;
    case 'attribute':
      return ofAttribute(flow, node);
    case 'subscript':
      return ofSubscript(flow, node);
    case 'call':
      return callKind(flow, node);
    case 'starred':
      return iterated(kindOf(node.value));
    case 'unary': {
      const operand = required(kindOf(node.operand));
      if (node.operator === 'not') return BOOL;
      if (operand.is === 'output') return TENSOR;
      return operand.is === 'int'
        ? INT
        : isNumeric(operand) || operand.is === 'tensor' || operand.is === 'never'
          ? operand
          : UNKNOWN;
    }
    case 'binary': {
      const [left, right] = [kindOf(node.left), kindOf(node.right)];
      // The right side may have shown what the left is, as in `x + self.linear(x)`.
      const learnt = node.left.type === 'name' && isVague(left) ? kindOf(node.left) : left;
      const kind = binaryKind(node.operator, learnt, right, node.left, node.right);
      // An int that recursion builds up, such as a factorial, can pass 2^53.
      const recurs = (side: Expression): boolean =>
        side.type === 'call' && knowledge.callees.get(side)?.some((one) => one === flow.scope.node) === true;
      const grows = knowledge.growing.has(node) || [node.left, node.right].some(recurs);
      return (kind.is === 'int' || kind.is === 'never') && grows ? UNKNOWN : kind;
    }
    case 'logical':
      flow.state = new Map(joinStates(split(flow, node)));
      return knowledge.of(node);
    case 'compare':
      return ofComparison(flow, node);
    case 'conditional': {
      const branches = split(flow, node.test).map((state, i): [Kind, State] => {
        flow.state = new Map(state);
        return [kindOf(i === 0 ? node.body : node.otherwise), flow.state];
      });
      flow.state = joinStates(branches.map(([, state]) => state)) as State;
      return joinAll(branches.map(([kind]) => kind));
    }
    case 'walrus': {
      const kind = kindOf(node.value);
      flow.assign(node.target, kind);
      return kind;
    }
    case 'list':
    case 'set':
    case 'tuple': {
      const items = node.items.map(kindOf);
      const hasLength = node.type === 'tuple' && !node.items.some(({ type }) => type === 'starred');
      return hasLength ? tupleOf(items) : container(node.type, joinAll(items));
    }
    case 'dict': {
      const entries = node.entries.map(({ key, value }) =>
        key ? [kindOf(key), kindOf(value)] : (kindOf(value), [UNKNOWN, UNKNOWN]),
      );
      return container('dict', joinAll(entries.map(([, item]) => item)), joinAll(entries.map(([key]) => key)));
    }
    case 'comprehension':
      return ofComprehension(flow, node);
    case 'lambda':
      for (const parameter of node.parameters)
        if (parameter.default) knowledge.facts.add(parameter, kindOf(parameter.default), 'default');
      return { is: 'function', definition: node };
    case 'yield': {
      const value = node.value ? kindOf(node.value) : NONE;
      knowledge.facts.add(flow.scope.node, container('iterator', node.delegates ? iterated(value) : value), 'result');
      return UNKNOWN;
    }
    default:
      for (const child of childrenOf(node)) kindOf(child as Expression);
      return UNKNOWN;
  }
}
