// The pictures that one scene gives in a catalogue.
import type { Overrides, SceneOutline, SceneSource } from "@rayfarm/scene";

/** What tells one of them from the others. */
export type ViewChoice = Pick<Overrides, "view" | "camera" | "variant">;

export interface ViewLists {
  views?: readonly string[];
  /** `all` stands for each that the scene has, here and among the variants. */
  cameras?: readonly string[];
  variants?: readonly string[];
}

/** Whether they may stand for more than one picture. */
export function isCatalogue({ views = [], cameras = [], variants = [] }: ViewLists): boolean {
  return views.length + cameras.length > 1 || variants.length > 1 || [...cameras, ...variants].includes("all");
}

/**
 * Each variant from each view and each camera. A scene that has none of `all` gets its plain picture. `inspect` is called
 * only for `all`.
 */
export async function listViews(
  { views = [], cameras = [], variants = [] }: ViewLists,
  inspect: (choice: ViewChoice) => Promise<SceneOutline>,
): Promise<ViewChoice[]> {
  const wantsAll = [...cameras, ...variants].includes("all");
  const outline = wantsAll ? await inspect(views.length > 0 ? { view: views[0] } : {}) : undefined;
  const choices = (key: keyof ViewChoice, names: readonly string[], all?: string[]): ViewChoice[] =>
    [...new Set(names.flatMap((name) => (name === "all" && all ? all : name)))].map((name) => ({ [key]: name }));
  const orPlain = (list: ViewChoice[]): ViewChoice[] => (list.length > 0 ? list : [{}]);
  const viewpoints = orPlain([...choices("view", views), ...choices("camera", cameras, outline?.cameras)]);
  return orPlain(choices("variant", variants, outline?.variants)).flatMap((variant) =>
    viewpoints.map((viewpoint) => ({ ...variant, ...viewpoint })),
  );
}

/** Gives each choice a source. They have the same `files`, and so can share a load, unless Blender must export again. */
export function viewSources(
  open: (choice: ViewChoice) => Promise<SceneSource>,
): (choice: ViewChoice) => Promise<SceneSource> {
  let latest: { choice: ViewChoice; source: SceneSource } | undefined;
  return async (choice) => {
    // An export is made through one camera, and holds the poses that framing needs only if it was made for a view.
    const isSameExport = ({ camera, view }: ViewChoice): boolean =>
      camera === choice.camera && (view === undefined) === (choice.view === undefined);
    if (!latest || (latest.source.exportedFrom && !isSameExport(latest.choice))) {
      latest = { choice, source: await open(choice) };
    }
    const { source, choice: earlier } = latest;
    const kept = Object.entries(source.overrides).filter(([key]) => !(key in earlier));
    const { camera: _, ...exportedChoice } = choice;
    return {
      ...source,
      overrides: { ...Object.fromEntries(kept), ...(source.exportedFrom ? exportedChoice : choice) },
    };
  };
}
