export const ACCENT = "#5eead4";
export const AMBER = "#fbbf24";
export const BOT = "#f472b6";
export const NIGHT = "#0a101c";
export const ASPHALT = "#1a2233";
export const PAVEMENT = "#323d54";
export const YARD = "#131b2b";

export const CAR_PAINTS = [
  "#f1f5f9",
  "#ef5350",
  "#60a5fa",
  "#facc15",
  "#b6c2d4",
  "#fb923c",
  "#4ade80",
  "#a78bfa",
] as const;
export const CLOTHES = ["#bfdbfe", "#fde68a", "#fca5a5", "#c7d2fe", "#a7f3d0", "#e2e8f0"] as const;
/** For red, red and yellow, green, yellow and dark, as the simulation numbers them. */
export const SIGNALS = ["#ff4d5e", "#ff9a3c", "#3df59a", "#ffd23c", "#475569"] as const;

export function pick<T>(choices: readonly [T, ...T[]], number: number): T {
  return choices[number % choices.length] ?? choices[0];
}
