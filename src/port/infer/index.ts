/** The third stage: the kind of each expression. It decides how the output reads; where it is unsure, the runtime decides. */
import type { Parse } from '../parse/index.js';
import type { Program } from '../resolve/index.js';
import { Annotations } from './annotations.js';
import { Classes } from './classes.js';
import { Knowledge } from './knowledge.js';
import { Pass } from './statements.js';

export { Asynchrony } from './asynchrony.js';
export { type Class, MODULE_METHODS, type Method } from './classes.js';
export * from './kinds.js';
export type { Knowledge };
export { TENSOR_MEMBERS, overloadsOf } from './library.js';
export { actsAsTensor } from './operators.js';
export { isGenerator } from './statements.js';

export function infer(program: Program, parse: Parse): Knowledge {
  const classes = new Classes(program);
  const knowledge = new Knowledge(program, classes, new Annotations(program, classes, parse));
  const modules = program.modules();
  const functions = [...program.scopes.values()].filter(({ node }) => node?.type === 'def' || node?.type === 'lambda');
  knowledge.facts.solve([...Array.from(modules.keys(), ({ scope }) => scope).reverse(), ...functions], (scope) => {
    const { node, module } = scope;
    const pass = new Pass(knowledge, scope);
    if (node?.type === 'def' || node?.type === 'lambda') pass.runFunction(node);
    else pass.block((modules.get(module) ?? []).flatMap(({ statement, failure }) => (failure ? [] : statement)));
  });
  return knowledge;
}
