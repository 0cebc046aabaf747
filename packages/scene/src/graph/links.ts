/** Follows a graph's links by name. */
import { LIMITS } from "../limits.js";
import type { Path } from "../text/document.js";
import { quote, suggest } from "../text/text.js";
import { NODE_TYPES } from "./index.js";
import type { SocketType } from "./node-type.js";
import type { GraphEntry } from "./schema.js";

/** Throws, about the value at this path below the material. */
type Refuse = (path: Path, problem: string) => never;

const GRAPH_OUTPUTS = { surface: "shader", volume: "shader", displacement: "vector" } as const;

export const isLink = (value: unknown): value is string => typeof value === "string" && !/^#[\da-f]{6}$/i.test(value);

/** A node's name may hold dots, as Blender's do, so the whole text is tried as a name first. */
export function splitLink({ nodes }: GraphEntry, link: string): { name: string; output: string | undefined } {
  const dot = link.lastIndexOf(".");
  if (dot >= 0 && !Object.hasOwn(nodes, link)) return { name: link.slice(0, dot), output: link.slice(dot + 1) };
  if (!Object.hasOwn(nodes, link)) return { name: link, output: undefined };
  const { outputs, mainOutput } = NODE_TYPES[nodes[link].type];
  return { name: link, output: mainOutput?.(nodes[link]) ?? Object.keys(outputs)[0] };
}

/** Refuses a link to nothing, a shader where a value is wanted, a cycle, and a graph with no output. */
export function checkGraph(graph: GraphEntry, refuse: Refuse): void {
  const { nodes } = graph;
  /** The length of the longest chain of links from each node that has been checked. */
  const depths = new Map<string, number>();
  const trail: string[] = [];

  const follow = (link: string, wanted: SocketType, path: Path): number => {
    const { name, output = "" } = splitLink(graph, link);
    const problem = (text: string): never => refuse(path, `is ${quote(link)}, ${text}`);
    if (!Object.hasOwn(nodes, name))
      problem(`but no node is named ${quote(name)}. ${suggest(name, Object.keys(nodes))}`);
    const { outputs } = NODE_TYPES[nodes[name].type];
    if (!Object.hasOwn(outputs, output)) {
      problem(`but ${nodes[name].type} has no output ${quote(output)}. ${suggest(output, Object.keys(outputs))}`);
    }
    if (outputs[output] === "shader" && wanted !== "shader") problem(`which is a shader. It should be a ${wanted}.`);
    if (trail.includes(name))
      problem(`which closes a cycle: ${[...trail.slice(trail.indexOf(name)), name].join(" -> ")}.`);
    if (trail.length + (depths.get(name) ?? 0) >= LIMITS.graphDepth) {
      problem(`which makes a chain of over ${LIMITS.graphDepth} nodes.`);
    }
    return visit(name);
  };
  const visit = (name: string): number => {
    let depth = depths.get(name);
    if (depth !== undefined) return depth;
    depth = 1;
    trail.push(name);
    for (const [key, { type }] of Object.entries(NODE_TYPES[nodes[name].type].inputs)) {
      const [value, path] = [nodes[name][key], ["nodes", name, key]];
      if (isLink(value)) depth = Math.max(depth, 1 + follow(value, type, path));
      else if (typeof value === "string" && type !== "color") refuse(path, `is a colour. It should be a ${type}.`);
    }
    trail.pop();
    depths.set(name, depth);
    return depth;
  };

  const names = Object.keys(nodes);
  if (names.length > LIMITS.graphNodes)
    refuse(["nodes"], `has ${names.length} nodes, over the limit of ${LIMITS.graphNodes}.`);
  names.forEach(visit);
  for (const [key, type] of Object.entries(GRAPH_OUTPUTS)) {
    const link = graph[key as keyof typeof GRAPH_OUTPUTS];
    if (link !== undefined) follow(link, type, [key]);
  }
  if (names.length > 0 && (graph.surface ?? graph.volume ?? graph.displacement) === undefined) {
    refuse(["surface"], `is missing. Name the node that shades the surface. ${suggest("", names)}`);
  }
}
