// The library's four calls at each size, beside a bare JSON.parse of the same plan.
import { compile, ledger, lower, normalize } from '../../src/index.ts';
import { batchFor, type Contender, expectVerdict, race, ratio, table, time } from './measure.ts';
import { catalogText as catalog, faulty, SHAPES } from './workloads.ts';

function on(make: () => object, work: (plan: string) => unknown): Contender {
  return () => {
    const plan = JSON.stringify(make());
    return () => work(plan);
  };
}

const row = table('The library, on a chain', [
  'Steps',
  '`compile`',
  'of `JSON.parse`',
  'Faulty',
  'of sound',
  '`normalize`',
  '`lower`',
  '`ledger`',
]);
for (const size of [5, 100, 1000, 10_000]) {
  const chain = () => SHAPES.chain(size);
  const times = await race(
    {
      parse: on(chain, JSON.parse),
      compile: on(chain, (plan) => expectVerdict(compile({ plan, catalog }))),
      faulty: on(
        () => faulty(size),
        (plan) => expectVerdict(compile({ plan, catalog }), false),
      ),
      normalize: on(chain, (plan) => expectVerdict(normalize({ plan, catalog }))),
      lower: on(chain, (plan) => expectVerdict(lower({ plan }))),
      ledger: on(chain, (plan) => expectVerdict(ledger({ plan, catalog }))),
    },
    batchFor(size),
  );
  const others = [times.normalize, times.lower, times.ledger].map(time);
  row(
    size,
    time(times.compile),
    ratio(times.compile, times.parse),
    time(times.faulty),
    ratio(times.faulty, times.compile),
    ...others,
  );
}

const growth = table('Growth of `compile`', ['Plan', '1,000 steps', '10,000 steps', 'Ratio']);
for (const [shape, make] of Object.entries(SHAPES)) {
  const sized = (size: number) =>
    on(
      () => make(size),
      (plan) => expectVerdict(compile({ plan, catalog })),
    );
  // Ten small plans make one turn, so that both sizes make as much garbage.
  const tenSmall: Contender = () => {
    const calls = Array.from({ length: 10 }, sized(1000));
    return () => calls.reduce((_, call) => call(), undefined as unknown);
  };
  const { small, large } = await race({ small: tenSmall, large: sized(10_000) }, 1);
  growth(shape, time(small / 10), time(large), ratio(large, small / 10));
}
