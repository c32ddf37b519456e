import { cookies } from "next/headers";
import type { ReactNode } from "react";
import { THEME_COOKIE, themeFrom } from "../lib/theme";
import "./tokens.css";
import "./base.css";

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  // A cookie lets the first byte of HTML name the theme, so the other one never flashes.
  const theme = themeFrom((await cookies()).get(THEME_COOKIE)?.value);
  return (
    <html lang="en" data-theme={theme}>
      <body>{children}</body>
    </html>
  );
}
