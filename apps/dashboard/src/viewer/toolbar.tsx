import { Minus, Plus, Scan } from "lucide-preact";
import type { JSX } from "preact";
import { label } from "../format.js";
import { Choices, IconButton } from "../parts/basics.js";
import { useKeys } from "../parts/use-keys.js";
import { queryChoice, setQuery } from "../route.js";
import { OVERLAYS } from "./overlays.js";
import type { Zoom } from "./use-zoom.js";

const ZOOM_STEP = Math.SQRT2;

/** Makes the function that sets a parameter to its next choice, and to none after the last. */
const cycle = (name: string, choices: readonly string[]) => (): void =>
  setQuery({ [name]: choices[choices.indexOf(queryChoice(name, choices) ?? "") + 1] });

export function Toolbar({ zoom, passes }: { zoom: Zoom; passes: string[] }): JSX.Element {
  const zoomIn = (): void => zoom.by(ZOOM_STEP);
  const zoomOut = (): void => zoom.by(1 / ZOOM_STEP);
  useKeys({ "+": zoomIn, "=": zoomIn, "-": zoomOut, "0": zoom.fit, "1": zoom.actualSize });
  useKeys({ o: cycle("overlay", OVERLAYS), p: cycle("pass", passes) });
  return (
    <div class="toolbar">
      <Choices
        name="Overlay"
        choices={[undefined, ...OVERLAYS].map((value) => ({ value, text: label(value ?? "picture") }))}
        chosen={queryChoice("overlay", OVERLAYS)}
        onChoose={(overlay) => setQuery({ overlay })}
      />
      {passes.length > 0 && (
        <select
          class="button"
          aria-label="Pass"
          value={queryChoice("pass", passes) ?? ""}
          onChange={({ currentTarget }) => setQuery({ pass: currentTarget.value })}
        >
          <option value="">Combined</option>
          {passes.map((pass) => (
            <option key={pass} value={pass}>
              {label(pass)}
            </option>
          ))}
        </select>
      )}
      <div class="zoom">
        <IconButton icon={Minus} label="Zoom out" onClick={zoomOut} />
        <button type="button" class="button quiet" title="Show at actual size" onClick={zoom.actualSize}>
          {Math.round(zoom.scale * devicePixelRatio * 100)}%
        </button>
        <IconButton icon={Plus} label="Zoom in" onClick={zoomIn} />
        <IconButton icon={Scan} label="Fit" onClick={zoom.fit} />
      </div>
    </div>
  );
}
