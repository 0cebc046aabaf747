export * from "./blackbody.js";
export * from "./curves.js";
export * from "./functions.js";
export * from "./matrix.js";
export * from "./vector.js";
