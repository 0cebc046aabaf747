#!/usr/bin/env node
// npm links a command only if its file exists at install time, so this one is committed and the build is not.
import "../../../dist/main.js";
