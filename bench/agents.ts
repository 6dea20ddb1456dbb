/** Seeded simulations of agents that never do quite the same thing twice, and of what can go wrong with them. */
import type { SpanRow } from "../src/index.ts";
import { formatNanos } from "../src/spans/time.ts";

export type Random = () => number;

export interface ToolPlan {
  tool: string;
  /** The chance that it is called at all. */
  chance?: number;
  /** The chance that an attempt fails and is made again, without end. */
  flaky?: number;
  /** It succeeds one to this many times in a row. */
  upTo?: number;
  /** The chance that it is called yet again, without end. */
  again?: number;
  /** Regressions. */
  loops?: number;
  fails?: boolean;
}

export interface AgentPlan {
  agent: string;
  model: string;
  chance?: number;
  /** A list of tools is asked for by one response, and runs in any order. */
  steps: (ToolPlan | ToolPlan[] | AgentPlan)[];
}

export interface Plan {
  agents: AgentPlan[];
  /** The agents between the first and the last run in any order. */
  shuffled?: boolean;
  tokenFactor?: number;
  /** The standard deviation of the logarithm of a response's tokens. Without it they vary by ±15%. */
  wordiness?: number;
  /** The chance that a model request is refused and made again. */
  refused?: number;
  /** The value of `test.case`. */
  case?: string;
}

export const SHAPES: Record<string, Plan> = {
  "one agent in a loop": {
    agents: [
      {
        agent: "assistant",
        model: "large",
        steps: [
          { tool: "search", upTo: 3 },
          { tool: "open_page", chance: 0.6 },
          { tool: "calculate", flaky: 0.25 },
          { tool: "cite", chance: 0.4 },
          { tool: "save" },
        ],
      },
    ],
  },
  pipeline: {
    agents: [
      { agent: "planner", model: "large", steps: [{ tool: "read_ticket" }, { tool: "find_customer", flaky: 0.3 }] },
      {
        agent: "researcher",
        model: "small",
        steps: [[{ tool: "orders" }, { tool: "invoices" }, { tool: "notes", chance: 0.5 }], { tool: "policy" }],
      },
      { agent: "reviewer", model: "small", chance: 0.5, steps: [{ tool: "lint" }, { tool: "flag", chance: 0.5 }] },
      { agent: "writer", model: "large", steps: [{ tool: "draft" }, { tool: "send" }] },
    ],
  },
  "supervisor with sub-agents": {
    agents: [
      {
        agent: "supervisor",
        model: "large",
        steps: [
          { tool: "plan" },
          {
            agent: "flights",
            model: "small",
            steps: [[{ tool: "fares" }, { tool: "seats" }], { tool: "hold", flaky: 0.2 }],
          },
          { agent: "cars", model: "small", chance: 0.4, steps: [{ tool: "rentals", upTo: 2 }] },
          {
            agent: "hotels",
            model: "small",
            steps: [
              { tool: "rooms", flaky: 0.2 },
              { tool: "reviews", chance: 0.7 },
            ],
          },
          { tool: "book" },
        ],
      },
    ],
  },
  "workers in any order": {
    shuffled: true,
    agents: [
      { agent: "dispatcher", model: "small", steps: [{ tool: "split" }, { tool: "assign" }] },
      {
        agent: "logs",
        model: "small",
        steps: [
          { tool: "grep", upTo: 2 },
          { tool: "tail", chance: 0.3 },
        ],
      },
      { agent: "metrics", model: "small", steps: [[{ tool: "cpu" }, { tool: "memory" }, { tool: "disk" }]] },
      { agent: "traces", model: "small", steps: [{ tool: "slowest", flaky: 0.3 }] },
      { agent: "reporter", model: "large", steps: [{ tool: "chart", chance: 0.5 }, { tool: "publish" }] },
    ],
  },
};

export function pick<T>(random: Random, items: T[]): T {
  return items[Math.floor(random() * items.length)] as T;
}

export function shuffled<T>(random: Random, items: T[]): T[] {
  return items
    .map((item) => ({ item, rank: random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

class Simulation {
  readonly rows: SpanRow[] = [];
  private readonly random: Random;
  private readonly plan: Plan;
  private readonly trace: string;
  private now = 1_790_000_000_000_000_000n;
  private spans = 0;

  constructor(random: Random, plan: Plan) {
    this.random = random;
    this.plan = plan;
    this.trace = Math.floor(random() * 2 ** 32)
      .toString(16)
      .padStart(32, "0");
    const [first, ...others] = plan.agents;
    const middle = plan.shuffled ? shuffled(random, others.slice(0, -1)) : others.slice(0, -1);
    for (const agent of [first as AgentPlan, ...middle, ...others.slice(-1)]) this.agent(agent, "");
  }

  private happens({ chance = 1 }: { chance?: number }): boolean {
    return this.random() < chance;
  }

  private span(operation: string, subject: string, parent: string, work: (id: string) => object, failed = false): void {
    const id = (++this.spans).toString(16).padStart(16, "0");
    const tick = (): bigint => {
      this.now += BigInt(Math.ceil(this.random() * 50_000) + 2000) * 1000n;
      return this.now;
    };
    const start = tick();
    const SpanAttributes = { "gen_ai.operation.name": operation, ...work(id) };
    this.rows.push({
      Timestamp: formatNanos(start),
      TraceId: this.trace,
      SpanId: id,
      ParentSpanId: parent,
      SpanName: `${operation} ${subject}`,
      ServiceName: "simulation",
      SpanAttributes,
      Duration: Number(tick() - start),
      StatusCode: failed ? "Error" : "Unset",
    });
  }

  private agent(plan: AgentPlan, parent: string): void {
    if (!this.happens(plan)) return;
    this.span("invoke_agent", plan.agent, parent, (id) => {
      let turns = 0;
      const turn = (tools: ToolPlan[], failed = false): void => {
        // Each turn's prompt holds the turns before it.
        const tokens = (count: number): number =>
          Math.round(count * (0.85 + 0.3 * this.random()) * (this.plan.tokenFactor ?? 1));
        const calls = tools.map(({ tool }, at) => ({
          type: "tool_call",
          id: `call-${this.spans}-${at}`,
          name: tool,
          arguments: {},
        }));
        const { refused, wordiness } = this.plan;
        while (refused && this.random() < refused)
          this.span("chat", plan.model, id, () => ({ "gen_ai.request.model": plan.model }), true);
        this.span("chat", plan.model, id, () => ({
          "gen_ai.request.model": plan.model,
          "gen_ai.usage.input_tokens": tokens(400 + 120 * turns++),
          "gen_ai.usage.output_tokens": tokens(wordiness ? 60 * Math.exp(wordiness * normal(this.random)) + 1 : 60),
          "gen_ai.output.messages": JSON.stringify([
            { role: "assistant", parts: calls.length > 0 ? calls : [{ type: "text", content: "done" }] },
          ]),
        }));
        for (const call of shuffled(this.random, calls)) {
          const fails = failed || tools.some(({ tool, fails }) => fails && tool === call.name);
          this.span("execute_tool", call.name, id, () => ({ "gen_ai.tool.call.id": call.id }), fails);
        }
      };
      for (const step of plan.steps) {
        if ("agent" in step) this.agent(step, id);
        else {
          const tools = [step].flat().filter((tool) => this.happens(tool));
          for (const tool of tools) while (this.random() < (tool.flaky ?? 0)) turn([tool], true);
          if (tools.length > 0) turn(tools);
          for (const tool of tools) {
            while (tool.again && this.random() < tool.again) turn([tool]);
            for (let more = Math.floor(this.random() * (tool.upTo ?? 1)) + (tool.loops ?? 0); more > 0; more--)
              turn([tool]);
          }
        }
      }
      turn([]);
      return this.plan.case === undefined ? {} : { "test.case": this.plan.case };
    });
  }
}

/** One run, as spans in the GenAI conventions. */
export function simulate(random: Random, plan: Plan): SpanRow[] {
  return new Simulation(random, plan).rows;
}

const isSure = (step: AgentPlan["steps"][number]): boolean => Array.isArray(step) || step.chance === undefined;

/** The agents that always run, and the list that holds each. */
function sureAgents(list: AgentPlan["steps"]): [AgentPlan, AgentPlan["steps"]][] {
  return list.flatMap((step) => ("agent" in step && isSure(step) ? [[step, list], ...sureAgents(step.steps)] : []));
}

function sureTools(plan: Plan): [ToolPlan, AgentPlan["steps"]][] {
  return sureAgents(plan.agents).flatMap(([{ steps }]) =>
    steps.flatMap((step) =>
      [step]
        .flat()
        .flatMap((tool): [ToolPlan, AgentPlan["steps"]][] => ("tool" in tool && isSure(tool) ? [[tool, steps]] : [])),
    ),
  );
}

function insert<T>(random: Random, list: T[], item: T): void {
  list.splice(Math.floor(random() * (list.length + 1)), 0, item);
}

/** Each changes a copy of a plan at a random place among those that always run. `false` where a shape has none. */
export const REGRESSIONS: Record<string, (plan: Plan, random: Random) => unknown> = {
  "a tool dropped": (plan, random) => Object.assign(pick(random, sureTools(plan))[0], { chance: 0 }),
  "a tool added": (plan, random) =>
    insert(random, pick(random, sureAgents(plan.agents))[0].steps, { tool: "unheard_of" }),
  "an agent dropped": (plan, random) => {
    const others = sureAgents(plan.agents).slice(1);
    return others.length > 0 && Object.assign(pick(random, others)[0], { chance: 0 });
  },
  "an agent added": (plan, random) =>
    insert(random, pick(random, sureAgents(plan.agents))[1], { agent: "stranger", model: "large", steps: [] }),
  "a loop of 3 to 6 more calls": (plan, random) =>
    Object.assign(pick(random, sureTools(plan))[0], { loops: pick(random, [3, 4, 5, 6]) }),
  "a swapped model": (plan, random) => {
    const [agent] = pick(random, sureAgents(plan.agents));
    agent.model = agent.model === "large" ? "small" : "large";
  },
  "doubled tokens": (plan) => Object.assign(plan, { tokenFactor: 2 }),
  "a newly failing call": (plan, random) => Object.assign(pick(random, sureTools(plan))[0], { fails: true }),
  "two steps reversed": (plan, random) => {
    const lists = [...(plan.shuffled ? [] : [plan.agents]), ...sureAgents(plan.agents).map(([{ steps }]) => steps)];
    const list: AgentPlan["steps"] = pick(
      random,
      lists.filter((steps) => steps.filter(isSure).length > 1),
    );
    const [a = 0, b = 0] = shuffled(
      random,
      [...list.keys()].filter((at) => isSure(list[at] as AgentPlan)),
    );
    [list[a], list[b]] = [list[b] as AgentPlan, list[a] as AgentPlan];
  },
};
