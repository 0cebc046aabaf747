import type { RenderSettings } from "@rayfarm/scene/frame";

/** All that decides which channels a film has. */
export type ChannelSettings = Pick<RenderSettings, "passes" | "denoise" | "pass" | "lightGroups" | "blenderPasses">;

export function channelSettingsOf({
  passes,
  denoise,
  pass,
  lightGroups,
  blenderPasses,
}: ChannelSettings): ChannelSettings {
  return { passes, denoise, pass, lightGroups, blenderPasses };
}

/** A light group's number. 0 stands for all that is in none of the film's groups. */
export const groupNumberOf = ({ lightGroups = [] }: ChannelSettings, group: string | undefined): number =>
  group === undefined ? 0 : lightGroups.indexOf(group) + 1;
