import "./theme.css";
import "./parts/parts.css";
import { render } from "preact";
import { start } from "./farm/session.js";
import { App } from "./shell/app.js";

start();
render(<App />, document.body.appendChild(document.createElement("div")));
