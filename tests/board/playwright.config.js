import { defineConfig } from "@playwright/test";

export default defineConfig({
  forbidOnly: true,
  workers: 1,
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 10_000 },
  use: {
    viewport: { width: 1280, height: 900 },
  },
  projects: [
    { name: "chromium", use: { launchOptions: { executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" } } },
    {
      name: "firefox",
      testMatch: "tour.spec.js",
      use: {
        browserName: "firefox",
        // A stock Firefox, driven over WebDriver BiDi.
        channel: "moz-firefox",
        launchOptions: { executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr" },
      },
    },
  ],
});
