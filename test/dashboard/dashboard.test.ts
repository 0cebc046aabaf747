// One test file, so that all suites share a farm and a browser.
import "./suites/signing-in.js";
import "./suites/submitting.js";
import "./suites/queue.js";
import "./suites/job.js";
import "./suites/viewer.js";
import "./suites/farm.js";
