export const THEME_COOKIE = "warpwatch_theme";

export const themes = ["system", "light", "dark"] as const;
export type Theme = (typeof themes)[number];

export const themeLabels: Record<Theme, string> = { system: "System", light: "Light", dark: "Dark" };

export function themeFrom(text: string | undefined): Theme {
  return themes.find((theme) => theme === text) ?? "system";
}
