/** What a test, or a use that only a tensor allows, tells of a variable. */
import { type Expression, isNoneLiteral } from '../parse/index.js';
import { TORCH_ENTRY } from '../tables/torch.js';
import {
  BOOL,
  FLOAT,
  INT,
  type Kind,
  NONE,
  STR,
  TENSOR,
  UNKNOWN,
  claimed,
  container,
  isVague,
  joinAll,
  required,
} from './kinds.js';
import { type Flow, type State, joinStates } from './knowledge.js';

const BUILT_IN: Readonly<Record<string, Kind>> = {
  int: INT,
  float: FLOAT,
  bool: BOOL,
  str: STR,
  list: container('list', UNKNOWN),
  tuple: container('sequence', UNKNOWN),
};

function instanceKind(flow: Flow, type: Expression): Kind {
  if (type.type === 'tuple') return joinAll(type.items.map((item) => instanceKind(flow, item)));
  const meaning = flow.program.meanings.get(type);
  if (meaning?.is === 'builtin') return BUILT_IN[meaning.path] ?? UNKNOWN;
  return meaning?.is === 'external' && meaning.from === TORCH_ENTRY && /^(Tensor|nn.Parameter)$/.test(meaning.access)
    ? TENSOR
    : UNKNOWN;
}

function refined(flow: Flow, state: State, node: Expression, refine: (kind: Kind) => Kind): State {
  const variable = flow.program.variableOf(node.type === 'walrus' ? node.target : node);
  const kind = variable && state.get(variable);
  return variable && kind ? new Map(state).set(variable, refine(kind)) : state;
}

/** Evaluates a test, and gives the states in which it is true and false. */
export function split(flow: Flow, test: Expression): [State, State] {
  if (test.type === 'unary' && test.operator === 'not') {
    flow.knowledge.kinds.set(test, BOOL);
    return split(flow, test.operand).reverse() as [State, State];
  }
  if (test.type === 'logical') {
    const isAnd = test.operator === 'and';
    const [yes, no] = split(flow, test.left);
    flow.state = new Map(isAnd ? yes : no);
    const [bothYes, bothNo] = split(flow, test.right);
    const [left, right] = [flow.knowledge.of(test.left), flow.knowledge.of(test.right)];
    flow.knowledge.kinds.set(test, joinAll([isAnd ? left : required(left), right]));
    return (isAnd ? [bothYes, joinStates([no, bothNo])] : [joinStates([yes, bothYes]), bothNo]) as [State, State];
  }
  flow.kindOf(test);
  const { state } = flow;
  if (
    test.type === 'compare' &&
    test.operators[0].startsWith('is') &&
    test.operands.length === 2 &&
    isNoneLiteral(test.operands[1])
  ) {
    const [subject] = test.operands;
    const states: [State, State] = [
      refined(flow, state, subject, () => NONE),
      refined(flow, state, subject, (kind) => (kind.is === 'none' ? UNKNOWN : required(kind))),
    ];
    return test.operators[0] === 'is' ? states : [states[1], states[0]];
  }
  const callee = test.type === 'call' ? flow.program.pathOf(test.callee) : '';
  if (
    test.type === 'call' &&
    (callee === 'isinstance' ? test.args.length === 2 : callee === 'torch.is_tensor' && test.args.length === 1)
  ) {
    const tested = callee === 'isinstance' ? instanceKind(flow, test.args[1]) : TENSOR;
    return [
      refined(flow, state, test.args[0], (kind) => (isVague(kind) && kind.is !== 'never' ? claimed(tested) : kind)),
      state,
    ];
  }
  flow.knowledge.tested.add(flow.program.variableOf(test));
  return [refined(flow, state, test, (kind) => (kind.is === 'none' ? kind : required(kind))), state];
}

/** Takes a value of unknown kind for a tensor from here on, and gives its kind. A wrong guess throws. */
export function usedAsTensor(flow: Flow, node: Expression): Kind {
  const known = flow.knowledge.of(node);
  if (!isVague(known) || known.is === 'never') return known;
  const [kind, variable] = [claimed(TENSOR), flow.program.variableOf(node)];
  if (variable && flow.state.has(variable)) flow.state.set(variable, kind);
  flow.knowledge.kinds.set(node, kind);
  return kind;
}
