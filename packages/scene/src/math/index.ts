export * from "./functions.js";
export * from "./matrix.js";
export * from "./vector.js";
