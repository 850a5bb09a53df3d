import { isArray } from '../infer/index.js';
import { type Clause, type Comprehension, type Expression, descendants, placesIn } from '../parse/index.js';
import { assign, pattern } from './assignments.js';
import type { Writer } from './context.js';
import { isPattern } from './declarations.js';
import { hasEffects, suspends } from './purity.js';
import { braced, grouped, lines, listed } from './text.js';

const condition = (writer: Writer, { tests }: Clause): string => tests.map((one) => writer.test(one)).join(' && ');

function withMethods(writer: Writer, [clause, ...inner]: readonly Clause[], element: () => string): string {
  const { iterable, target, tests } = clause;
  const source = writer.iterable(iterable);
  const head = `(${target.type === 'name' && target.id === '_' && !isRead(writer, target) ? '' : pattern(writer, target)}) =>`;
  const test = condition(writer, clause);
  const body = inner.length > 0 ? withMethods(writer, inner, element) : element();
  // What is not an array yet may do its work between the turns.
  const isLazy = !isArray(writer.kind(iterable));
  const all = iterable.type === 'list' || iterable.type === 'tuple' ? source : `[...${source}]`;
  if (tests.length === 0 && inner.length === 0) {
    return isLazy ? `Array.from(${source}, ${head} ${grouped(body)})` : `${all}.map(${head} ${grouped(body)})`;
  }
  if (inner.length > 0) return `${all}.flatMap(${head} ${test ? `(${test} ? ${body} : [])` : body})`;
  if (tests.some((one) => hasEffects(writer, one))) return `${all}.flatMap(${head} (${test} ? [${body}] : []))`;
  return `${all}.filter(${head} ${test})${body === pattern(writer, target) ? '' : `.map(${head} ${grouped(body)})`}`;
}

function isRead({ program }: Writer, target: Expression): boolean {
  const variable = program.variableOf(target);
  return descendants(variable?.scope.node ?? []).some(
    (node) => node !== target && program.variableOf(node) === variable,
  );
}

/** Loops in a function of their own, which gets the first iterable, since Python evaluates that at once. */
function withLoops(
  writer: Writer,
  node: Comprehension,
  innermost: string,
): [first: string, parameter: string, body: string] {
  const { file, program } = writer;
  const [source, item] = [file.spare('source'), file.spare('item')];
  const variables = new Set(
    node.clauses.flatMap(({ target }) => placesIn(target)).flatMap((one) => program.variableOf(one) ?? []),
  );
  const loops = node.clauses.reduceRight((inner, clause, i) => {
    const guarded = clause.tests.length > 0 ? `if (${condition(writer, clause)}) ${braced(inner)}` : inner;
    const iterable = i === 0 ? source : writer.iterable(clause.iterable);
    if (isPattern(clause.target)) return `for (${pattern(writer, clause.target)} of ${iterable}) ${braced(guarded)}`;
    return `for (const ${item} of ${iterable}) ${braced(lines([assign(writer, clause.target, item), guarded]))}`;
  }, innermost);
  const declared = listed(Array.from(variables, (variable) => `${file.nameOf(variable)}: ${file.dynamic}`));
  return [
    writer.iterable(node.clauses[0].iterable),
    `${source}: Iterable<${file.dynamic}>`,
    `let ${declared};\n${loops}`,
  ];
}

function itemsOf(writer: Writer, node: Comprehension): string {
  const { file, program, frame } = writer;
  const { form, clauses } = node;
  const element = (): string => writer.value(node.element, form === 'dict' ? 'items' : 'exact');
  if (suspends(writer, [node.element, ...clauses.slice(1), ...clauses[0].tests])) {
    const items = file.spare('items');
    const [first, parameter, body] = withLoops(writer, node, `${items}.push(${element()});`);
    return `(await (async (${parameter}) => { const ${items} = []; ${body} return ${items}; })(${first}))`;
  }
  // A function made in a comprehension sees the last value of its variable, so that is one variable for all turns.
  const isSimple = ({ target }: Clause): boolean =>
    isPattern(target) && !placesIn(target).some((one) => program.variableOf(one)?.isCaptured);
  if (form !== 'generator' && clauses.every(isSimple)) return withMethods(writer, clauses, element);
  const inner = writer.within({ hasSuper: false });
  const [first, parameter, body] = withLoops(inner, node, `yield ${inner.value(node.element)};`);
  const usesThis = frame.receiver !== undefined || frame.scope.node?.type === 'class';
  const generator = usesThis
    ? `(function* (this: ${file.dynamic}, ${parameter}) ${braced(body)}).call(this, ${first})`
    : `(function* (${parameter}) ${braced(body)})(${first})`;
  return form === 'generator' ? generator : `[...${generator}]`;
}

export function comprehension(writer: Writer, node: Comprehension): string {
  const items = itemsOf(writer, node);
  return node.form === 'dict' || node.form === 'set' ? writer.file.call(node.form, items) : items;
}
