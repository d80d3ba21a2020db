import * as fc from 'fast-check';
import { agent, approval, branch, call, loop, parallel, sequential } from '../support/plans.ts';

const { list } = fc.letrec((tie) => ({
  list: fc.array(tie('step'), { maxLength: 4 }),
  step: fc.oneof(
    { maxDepth: 3 },
    { weight: 6, arbitrary: fc.record({ shape: fc.constantFrom('call', 'call', 'call', 'agent', 'approval') }) },
    { weight: 2, arbitrary: fc.record({ shape: fc.constant('branch'), one: tie('list'), other: tie('list') }) },
    { weight: 2, arbitrary: fc.record({ shape: fc.constantFrom('parallel', 'sequential', 'loop'), one: tie('list') }) },
  ),
}));

function build(shapes) {
  let count = 0;
  const makers = { call, agent, approval, parallel, sequential };
  const make = ({ shape, one, other }) => {
    const id = `s${count++}`;
    if (shape === 'branch') return branch(id, one.map(make), other.map(make));
    if (shape === 'loop') return loop(id, [{ shape: 'call' }, ...one].map(make));
    return makers[shape](id, one?.map(make));
  };
  return [{ shape: 'call' }, ...shapes].map(make);
}

export const listsOf = (step) => [step.ifTrue, step.ifFalse, step.body, step.steps].filter(Boolean);
export const flatten = (steps) => steps.flatMap((step) => [step, ...flatten(listsOf(step).flat())]);
export const isGroup = ({ kind }) => kind === 'parallel' || kind === 'sequential';

/** Nested plans that have no `dependsOn` and no references. */
export const plainPlans = list.map(build);

/** The same, with edges between any two steps, forwards too. Many are faulty. */
export const wiredPlans = fc
  .tuple(
    list,
    fc.array(fc.tuple(fc.nat(), fc.nat(), fc.constantFrom('root', 'depends', 'depends', 'reads', 'peeks')), {
      maxLength: 7,
    }),
  )
  .map(([shapes, edges]) => {
    const steps = build(shapes);
    const all = flatten(steps);
    for (const [from, to, how] of edges) {
      const [step, target] = [all[from % all.length], all[to % all.length]];
      if (step === target) continue;
      if (how === 'root') step.dependsOn ??= [];
      else if (how === 'depends') step.dependsOn = [...(step.dependsOn ?? []), target.id];
      else if (step.kind === 'tool-call' && target.kind === 'tool-call') {
        step.args = { ...step.args, [target.id]: how === 'reads' ? `{{${target.id}}}` : `{{${target.id} ?? 0}}` };
      }
    }
    return steps;
  });

/** Which way each branch goes, and which steps fail or are denied. */
export function scriptFor(steps, dice) {
  const script = { taken: {}, ends: {} };
  for (const [index, { id, kind }] of flatten(steps).entries()) {
    const roll = dice[index % dice.length];
    if (kind === 'branch') script.taken[id] = roll % 2 === 0;
    else if (kind === 'approval' && roll < 3) script.ends[id] = 'denied';
    else if (kind === 'tool-call' && roll < 1) script.ends[id] = 'failed';
  }
  return script;
}

export const dice = fc.array(fc.noBias(fc.nat(11)), { minLength: 23, maxLength: 23 });
