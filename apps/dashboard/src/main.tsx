import "./theme.css";
import "./parts/parts.css";
import { render } from "preact";
import { start } from "./farm/session.js";
import { App } from "./shell/app.js";
import { ignoreStrayRepeats } from "./shell/double-click.js";
import { keepFocusNear } from "./shell/focus.js";

start();
keepFocusNear();
ignoreStrayRepeats();
render(<App />, document.body.appendChild(document.createElement("div")));
