import { join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';

export const SCHEMES = ['light', 'dark'] as const;

/** Starts a browser for the tests of one file, and returns what opens a page for the length of a test. */
export function useChromium() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath: process.env.CHROMIUM,
      args: ['--disable-gpu', '--disable-quic'],
    });
  });
  afterAll(() => browser.close());

  /** The test fails if the page throws, opens a dialog, or breaks its own policy. */
  return async (options = {}) => {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
    const requests: string[] = [];
    const troubles: string[] = [];
    page.on('request', (request) => requests.push(request.url()));
    page.on('pageerror', (error) => troubles.push(error.message));
    page.on('dialog', (dialog) => troubles.push(`A dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on('console', (message) => /Content Security Policy/i.test(message.text()) && troubles.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      expect(troubles).toEqual([]);
    });
    return { page, requests, troubles };
  };
}

export async function screenshot(page, name: string): Promise<void> {
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
}

/** The lowest WCAG contrast of the elements' text against what is painted behind it. */
export function lowestContrast(locator): Promise<number> {
  return locator.evaluateAll((elements) => {
    const luminance = (colour) => {
      const linear = (byte) => (byte <= 10 ? byte / 3295 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
      const [red, green, blue] = colour
        .match(/[\d.]+/g)
        .map(Number)
        .map(linear);
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    const behind = (element) => {
      const shape =
        element.ownerSVGElement &&
        (element.parentNode.querySelector(':scope > .shape') ?? element.ownerSVGElement.querySelector('.band'));
      if (shape) return getComputedStyle(shape).fill;
      const { backgroundColor } = getComputedStyle(element);
      return backgroundColor.startsWith('rgba')
        ? behind(element.parentElement ?? element.parentNode.host)
        : backgroundColor;
    };
    const ratios = elements.map((element) => {
      const { fill, color } = getComputedStyle(element);
      const ratio = luminance(element.ownerSVGElement ? fill : color) / luminance(behind(element));
      return Math.max(ratio, 1 / ratio);
    });
    return ratios.length === 0 ? 0 : Math.min(...ratios);
  });
}
