/** Pictures depend on it, so a coordinator works only with workers of its own version. */
export const VERSION = "0.2.0";
