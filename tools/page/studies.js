// The pages of `odds`, `tune`, `compare` and `bench`. Their data is what `--json` prints.
import { namedAxis, numericAxis, Plot } from "./axes.js";
import { alarm, card, figure, html, remark, table, wide } from "./dom.js";
import { bars, curve, heatMap, noteOnNever, polarMap, withInterval } from "./plots.js";

/** @typedef {import("./plots.js").Estimate} Estimate */
/** @typedef {{facts: string[], cards: HTMLElement[], alarms?: string[]}} Page */
/** @typedef {[string, string][]} Units Of the measures, by their labels. */
/** @typedef {{p?: number | null, mean?: number | null, low: number | null, high: number | null, never?: number}} Answer */
/** @typedef {{count: number, seed: number | null}} Failures The trials in which an expectation failed. */
/**
 * @typedef {object} Point
 * @property {Record<string, number | string>} knobs
 * @property {number} trials
 * @property {Failures} failed_expectations
 * @property {Record<string, Answer>} outcomes
 * @property {Record<string, Answer>} measures
 * @property {Record<string, {knocked_out: Answer}>} entities
 */
/** @typedef {import("./plots.js").Quantity & {name: string, of: (point: Point) => Estimate}} Question */

const MAX_PLOTS = 24;
const MAX_BARS = 30;
const MAX_ROWS = 2000;
const MAX_ALARMS = 3;

/** @type {[RegExp, string][]} */
const KNOB_UNITS = [
  [/\.blast_absorption$/i, "kg of TNT"],
  [/\.(thickness(\.\w+)?|blast_threshold)$/i, "mm"],
  [/\.strength$/i, "kPa"],
  [/\.inflammation_time$/i, "s"],
];

/** @type {(knob: string) => string} */
function knobLabel(knob) {
  const unit = KNOB_UNITS.find(([pattern]) => pattern.test(knob))?.[1];
  return unit ? `${knob} (${unit})` : knob;
}

/** @type {(name: string, isChance: boolean, units: Units) => import("./plots.js").Quantity} */
function quantityOf(name, isChance, units) {
  const unit =
    new Map(units).get(name) ?? (name.endsWith(" blast") ? "kg of TNT" : name.endsWith(" health") && "health");
  return { label: isChance ? "chance" : unit ? `mean (${unit})` : "mean", isChance };
}

/** @type {(answer: Answer | undefined) => Estimate} */
function estimateOf(answer) {
  const { p, mean, low = null, high = null, never } = answer ?? {};
  return { value: p ?? mean ?? null, low, high, never };
}

/** @type {(failures: Failures, trials: number, where: string) => string[]} */
function failureOf({ count, seed }, trials, where) {
  const share = figure(count / trials, true);
  return count > 0 ? [`An expectation failed in ${share} of the trials${where}, such as that of seed ${seed}.`] : [];
}

/** @type {(points: Point[], trials: number) => string[]} */
function alarmsOf(points, trials) {
  const alarms = points.flatMap((point) => {
    const where = Object.entries(point.knobs).reduce((text, [knob, value]) => `${text}, with ${knob} = ${value}`, "");
    const shortfall = point.trials < trials ? [`Only ${point.trials} trials ran${where}.`] : [];
    return [...failureOf(point.failed_expectations, point.trials, where), ...shortfall];
  });
  const more = alarms.length > MAX_ALARMS ? [`And so for ${alarms.length - MAX_ALARMS} more settings.`] : [];
  return [...alarms.slice(0, MAX_ALARMS), ...more];
}

/**
 * The scenario's own, and each entity's chance of being knocked out.
 * @type {(points: Point[], units: Units) => [Question[], Question[]]}
 */
function questionsOf(points, units) {
  /** @type {(part: "outcomes" | "measures" | "entities") => string[]} */
  const names = (part) => [...new Set(points.flatMap((point) => Object.keys(point[part])))];
  /** @type {(name: string, isChance: boolean, find: (point: Point) => Answer | undefined) => Question} */
  const question = (name, isChance, find) => ({
    name,
    ...quantityOf(name, isChance, units),
    of: (point) => estimateOf(find(point)),
  });
  const outcomes = names("outcomes").map((name) => question(name, true, (point) => point.outcomes[name]));
  const measures = names("measures").map((name) => question(name, false, (point) => point.measures[name]));
  const entities = names("entities").map((name) =>
    question(`${name} knocked out`, true, (point) => point.entities[name]?.knocked_out),
  );
  return [[...outcomes, ...measures], entities];
}

/** @type {(setting: number | string) => string} */
function settingText(setting) {
  return typeof setting === "number" ? String(Number(setting.toPrecision(5))) : setting;
}

/**
 * One question over the last one or two knobs.
 * @type {(question: Question, points: Point[], knobs: string[], isArmorMap: boolean) => Element[]}
 */
function sweepPlot(question, points, knobs, isArmorMap) {
  if (isArmorMap) {
    return polarMap(
      question,
      points.map((point) => ({
        ...question.of(point),
        bearing: Number(point.knobs.bearing),
        range: Number(point.knobs.range),
      })),
    );
  }
  const settings = knobs.map((knob) => [...new Set(points.map((point) => point.knobs[knob]))]);
  const [across, up] = knobs.map((knob, index) => namedAxis(knobLabel(knob), settings[index].map(settingText)));
  /** @type {(point: Point, index: number) => number} */
  const step = (point, index) => settings[index].indexOf(point.knobs[knobs[index]]);
  if (up)
    return heatMap(
      across,
      up,
      question,
      points.map((point) => ({ ...question.of(point), x: step(point, 0), y: step(point, 1) })),
    );
  if (settings[0].length < 3 || settings[0].some((setting) => typeof setting !== "number")) {
    return [
      bars(
        question,
        points.map((point) => ({ ...question.of(point), name: `${knobs[0]} = ${point.knobs[knobs[0]]}` })),
      ),
    ];
  }
  const axis = numericAxis(across.label, settings[0].map(Number));
  return [
    curve(
      axis,
      question,
      points.map((point) => ({ ...question.of(point), at: Number(point.knobs[knobs[0]]) })),
    ).node,
  ];
}

/** @type {(data: {study: {trials: number, points: Point[], failed_odds?: string[]}, around: string | null, units: Units}) => Page} */
export function oddsPage({ study: { trials, points, failed_odds = [] }, around, units }) {
  const [own, ofEntities] = questionsOf(points, units);
  const knobs = Object.keys(points[0]?.knobs ?? {});
  const aimedAt = ofEntities.filter(({ name }) => name.toLowerCase() === `${around?.toLowerCase()} knocked out`);
  const questions = own.length + aimedAt.length > 0 ? [...aimedAt, ...own] : ofEntities.slice(0, MAX_PLOTS);
  const facts = [`${trials} trials${knobs.length ? " for each setting" : ""}`, "intervals are 95%"];
  const alarms = [...alarmsOf(points, trials), ...failed_odds.slice(0, MAX_ALARMS)];
  if (knobs.length === 0) {
    /** @type {(title: string, asked: Question[]) => HTMLElement[]} */
    const plot = (title, asked) =>
      asked.length
        ? [
            card(
              title,
              bars(
                asked[0],
                asked.map(({ name, of }) => ({ name, ...of(points[0]) })),
              ),
              noteOnNever(asked.map(({ of }) => of(points[0]))),
            ),
          ]
        : [];
    const likeliest = [...ofEntities].sort((a, b) => Number(b.of(points[0]).value) - Number(a.of(points[0]).value));
    const measures = own.filter(({ isChance }) => !isChance).flatMap((question) => plot(question.name, [question]));
    const rows = [...own, ...ofEntities]
      .slice(0, MAX_ROWS)
      .map(({ name, of, isChance }) => [name, withInterval(of(points[0]), isChance)]);
    const outcomes = plot(
      "Outcomes",
      own.filter(({ isChance }) => isChance),
    );
    return {
      facts,
      alarms,
      cards: [
        ...outcomes,
        ...measures,
        ...plot("Most often knocked out", likeliest.slice(0, MAX_BARS)),
        card("Figures", table(["question", "answer"], rows)),
      ],
    };
  }
  /** @type {(point: Point) => string} */
  const facetOf = (point) =>
    knobs
      .slice(0, -2)
      .map((knob) => `, ${knob} = ${point.knobs[knob]}`)
      .join("");
  const plots = [...new Set(points.map(facetOf))].flatMap((facet) =>
    questions.map((question) => ({ facet, question })),
  );
  const cards = plots.slice(0, MAX_PLOTS).map(({ facet, question }) => {
    const within = points.filter((point) => facetOf(point) === facet);
    const plot = sweepPlot(question, within, knobs.slice(-2), around !== null);
    return card(question.name + facet, ...plot, noteOnNever(within.map(question.of)));
  });
  const hasFailures = points.some((point) => point.failed_expectations.count > 0);
  const heads = [...questions.map(({ name }) => name), ...(hasFailures ? ["an expectation failed"] : [])];
  const rows = points
    .slice(0, MAX_ROWS)
    .map((point) => [
      ...knobs.map((knob) => settingText(point.knobs[knob])),
      ...questions.map(({ of, isChance }) => withInterval(of(point), isChance)),
      ...(hasFailures ? [figure(point.failed_expectations.count / point.trials, true)] : []),
    ]);
  const isCut = plots.length > MAX_PLOTS || points.length > MAX_ROWS;
  cards.push(
    wide(
      card(
        "Figures",
        table([...knobs.map(knobLabel), ...heads], rows),
        isCut && remark("There is more than fits here: --csv writes all of it."),
      ),
    ),
  );
  return { facts, alarms, cards };
}

/**
 * @typedef {Answer & {value: number, trials: number, reached: boolean, sure: boolean}} Probe
 * @typedef {object} Tuned
 * @property {string} knob
 * @property {string} label
 * @property {number | null} value
 * @property {number} value_low
 * @property {number} value_high
 * @property {Probe[]} curve
 * @property {{text: string}} [paste]
 */

/** @type {(data: {tuned: Tuned, goal: string, threshold: number, isChance: boolean, remarks: string[], headline: string | null, advice: string, units: Units}) => Page} */
export function tunePage({ tuned, goal, threshold, isChance, remarks, headline, advice, units }) {
  const across = numericAxis(
    knobLabel(tuned.knob),
    tuned.curve.map(({ value }) => value),
  );
  const points = tuned.curve.map((probe) => ({ ...estimateOf(probe), at: probe.value }));
  const plot = curve(across, quantityOf(tuned.label, isChance, units), points, [threshold]);
  plot.guide([across.low, across.high].map((at) => [at, threshold]));
  const answer = remarks.map(alarm);
  if (tuned.value !== null && tuned.paste) {
    const y = plot.y(threshold);
    plot.add("path", {
      d: `M${plot.x(tuned.value_low)} ${y}H${plot.x(tuned.value_high)}`,
      stroke: "var(--alarm)",
      "stroke-width": 4,
    });
    plot.add("circle", {
      cx: plot.x(tuned.value),
      cy: y,
      r: 7,
      fill: "none",
      stroke: "var(--alarm)",
      "stroke-width": 2,
    });
    answer.push(
      html("p", {}, html("strong", {}, headline)),
      html("p", {}, advice),
      html("pre", { class: "scroll" }, html("code", {}, tuned.paste.text)),
    );
  }
  const rows = tuned.curve.map((probe) => [
    String(probe.value),
    withInterval(estimateOf(probe), isChance),
    String(probe.trials),
    probe.sure ? (probe.reached ? "met" : "missed") : "unsure",
  ]);
  const figures = table([knobLabel(tuned.knob), tuned.label, "trials", "goal"], rows);
  return {
    facts: [`goal: ${goal}`, "intervals are 95%"],
    cards: [
      card(tuned.label, plot.node, remark("The dashed line is the goal."), noteOnNever(points), ...answer),
      card("Settings tried", figures),
    ],
  };
}

/** @typedef {{label: string, chance: boolean, a: number | null, b: number | null, intervals: (number[] | null)[], never: number[], difference: number | null, low: number | null, high: number | null, changed: boolean}} Difference */
/** @typedef {{trials: number, failed_expectations: Failures[], changes: Difference[], outcomes: Record<string, Difference>, measures: Record<string, Difference>, only_in_a: string[], only_in_b: string[]}} Comparison */

/** @type {(data: {comparison: Comparison, units: Units}) => Page} */
export function comparePage({ comparison, units }) {
  const own = [...Object.values(comparison.outcomes), ...Object.values(comparison.measures)];
  const all = [...own, ...comparison.changes.filter(({ label }) => own.every((other) => other.label !== label))];
  /** @type {(difference: Difference) => Estimate & {name: string}} */
  const barOf = ({ label, difference, low, high }) => ({ name: label, value: difference, low, high });
  /** @type {(difference: Difference) => Estimate[]} */
  const sidesOf = ({ a, b, intervals, never }) =>
    [a, b].map((value, side) => {
      const [low, high] = intervals[side] ?? [null, null];
      return { value, low, high, never: never[side] };
    });
  /** @type {(difference: Difference) => string} */
  const axisLabel = ({ label, chance }) => `change of the ${quantityOf(label, chance, units).label}, B less A`;
  const cards = [...new Set(all.map(axisLabel))].map((label) => {
    const alike = all.filter((difference) => axisLabel(difference) === label).slice(0, MAX_BARS);
    const plot = bars({ label, isChance: alike[0].chance }, alike.map(barOf));
    return card(label[0].toUpperCase() + label.slice(1), plot, noteOnNever(alike.flatMap(sidesOf)));
  });
  const rows = all
    .slice(0, MAX_ROWS)
    .map((row) => [
      row.label,
      ...sidesOf(row).map((side) => withInterval(side, row.chance)),
      row.difference === null ? "-" : withInterval(barOf(row), row.chance),
      row.changed ? "changed" : "within chance",
    ]);
  const unmatched = [comparison.only_in_a, comparison.only_in_b].map(
    (only, side) => only.length > 0 && remark(`Only ${"AB"[side]} has: ${only.join(", ")}`),
  );
  cards.push(wide(card("Figures", table(["figure", "A", "B", "B less A", ""], rows), ...unmatched)));
  return {
    facts: [
      `${comparison.trials} trials on the same seeds`,
      `${comparison.changes.length} figures changed`,
      "intervals are 95%",
    ],
    alarms: comparison.failed_expectations.flatMap((failures, side) =>
      failureOf(failures, comparison.trials, ` of ${"AB"[side]}`),
    ),
    cards,
  };
}

/** @typedef {{pattern: string, event: string, file: string, line: number}} Site */
/**
 * @typedef {object} Benchmark
 * @property {number} load_ms
 * @property {number} failed_runs
 * @property {Benchmark} [against]
 * @property {Record<string, number>} phases_ms
 * @property {(Site & {calls: number, instructions: number, time_ms: number})[]} handlers
 * @property {{run: number, instructions: number, never_ran: (Site & {whole_handler: boolean})[]}} coverage
 */

/** @type {(now: Benchmark, before: Benchmark, baseline: string | null) => HTMLElement} */
function changeCard(now, before, baseline) {
  /** @type {(benchmark: Benchmark) => Record<string, number>} */
  const figuresOf = ({ load_ms, phases_ms, handlers }) => ({
    "loading (ms)": load_ms,
    ...Object.fromEntries(Object.entries(phases_ms).map(([phase, time]) => [`${phase} (ms)`, time])),
    calls: handlers.reduce((sum, { calls }) => sum + calls, 0),
    instructions: handlers.reduce((sum, { instructions }) => sum + instructions, 0),
  });
  const old = figuresOf(before);
  const rows = Object.entries(figuresOf(now)).map(([name, value]) => [name, figure(old[name] ?? 0), figure(value)]);
  return card("Against the saved result", table(["figure", "saved", "now"], rows), remark(`It is ${baseline}.`));
}

/** @type {(data: {benchmark: Benchmark, ticks: number[][], baseline: string | null}) => Page} */
export function benchPage({ benchmark, ticks, baseline }) {
  const { load_ms, phases_ms, handlers, coverage, failed_runs, against } = benchmark;
  /** @type {(site: Site) => string[]} */
  const cellsOf = ({ pattern, event, file, line }) => [`"${pattern}" on ${event}`, `${file}:${line}`];
  /** @type {(times: [string, number][]) => SVGElement} */
  const timeBars = (times) =>
    bars(
      { label: "time (ms)", isChance: false },
      times.map(([name, value]) => ({ name, value, low: value, high: value })),
    );
  const cards = handlers.length
    ? [
        card(
          "Costliest handlers",
          timeBars(handlers.slice(0, 15).map((handler) => [cellsOf(handler)[0], handler.time_ms])),
        ),
      ]
    : [];
  if (ticks.length > 0) {
    const plot = new Plot(
      numericAxis("simulated time (s)", [0, ...ticks.map(([at]) => at)]),
      numericAxis("tick time (ms)", [0, ...ticks.map(([, time]) => time)]),
    );
    plot.add("path", {
      d: ticks.map(([at, time]) => `M${plot.x(at)} ${plot.y(0)}V${plot.y(time)}`).join(""),
      stroke: "var(--accent)",
    });
    cards.push(
      card(
        "Tick time over the run",
        plot.node,
        remark("With the cost of timing each instruction. Idle ticks take none."),
      ),
    );
  }
  const rows = handlers
    .slice(0, MAX_ROWS)
    .map((handler) => [
      ...cellsOf(handler),
      String(handler.calls),
      String(handler.instructions),
      figure(handler.time_ms),
    ]);
  const gaps = coverage.never_ran
    .slice(0, MAX_ROWS)
    .map((gap) => [...cellsOf(gap), gap.whole_handler ? "the handler" : "a branch"]);
  if (against) cards.push(changeCard(benchmark, against, baseline));
  cards.push(
    card("Parts of the ticks", timeBars(Object.entries(phases_ms))),
    wide(card("Handlers", table(["handler", "place", "calls", "instructions", "ms"], rows))),
    wide(card("Never ran", table(["handler", "place", "what"], gaps))),
  );
  return {
    facts: [`loaded in ${figure(load_ms)} ms`, `${coverage.run} of ${coverage.instructions} tests and actions ran`],
    alarms: failed_runs > 0 ? [`An expectation failed in ${failed_runs} of the runs.`] : [],
    cards,
  };
}
