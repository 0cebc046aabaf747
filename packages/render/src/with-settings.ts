import type { RenderSettings, Scene } from "@rayfarm/scene";

/** The same scene at another size or quality. It shares its meshes, so a tracer builds nothing again. */
export function withSettings(scene: Scene, changes: Partial<RenderSettings>): Scene {
  const render = { ...scene.render, ...changes };
  return {
    ...scene,
    render,
    frame: async (number) => {
      const frame = await scene.frame(number);
      return { ...frame, settings: { ...frame.settings, ...changes } };
    },
  };
}
