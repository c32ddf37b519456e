import { useSyncExternalStore } from "react";
import { THEME_COOKIE, type Theme, themeFrom } from "./theme";
import { DAY } from "./time";

/** Gives a design token's colour, for a canvas, which cannot read CSS variables. */
export type Palette = (token: string) => string;

const prefersDark = (): MediaQueryList => matchMedia("(prefers-color-scheme: dark)");
const currentTheme = (): Theme => themeFrom(document.documentElement.dataset.theme);

function subscribe(changed: () => void): () => void {
  const observer = new MutationObserver(changed);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  const media = prefersDark();
  media.addEventListener("change", changed);
  return () => {
    observer.disconnect();
    media.removeEventListener("change", changed);
  };
}

export function setTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs https, and many hubs run on http.
  document.cookie = `${THEME_COOKIE}=${theme}; path=/; max-age=${365 * DAY}; samesite=lax`;
}

export function useTheme(): Theme {
  return useSyncExternalStore(subscribe, currentTheme, () => "system");
}

function newPalette(): Palette {
  const colours = new Map<string, string>();
  return (token) => {
    let colour = colours.get(token);
    if (colour === undefined) {
      const probe = document.body.appendChild(document.createElement("i"));
      probe.style.color = `var(--${token})`;
      colour = getComputedStyle(probe).color;
      probe.remove();
      colours.set(token, colour);
    }
    return colour;
  };
}

const palettes = { light: newPalette(), dark: newPalette() };

function currentPalette(): Palette {
  const theme = currentTheme();
  if (theme !== "system") return palettes[theme];
  return prefersDark().matches ? palettes.dark : palettes.light;
}

export function usePalette(): Palette {
  return useSyncExternalStore(subscribe, currentPalette, () => palettes.light);
}
