/** The page's element with this id. */
export function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

export function show(id: string, text: string): void {
  element(id, HTMLElement).textContent = text;
}

let noticeTimer: number | undefined;

/** Shows a line of text for a few seconds, or for good. */
export function notify(text: string, lasts = false): void {
  show("notice", text);
  clearTimeout(noticeTimer);
  if (!lasts) noticeTimer = setTimeout(show, 2500, "notice", "");
}

export type Pen = CanvasRenderingContext2D;

/** Clears a canvas, gives it the screen's resolution, and returns a pen that draws in CSS pixels. */
export function freshPen(canvas: HTMLCanvasElement): Pen {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((pixels) =>
    Math.round(pixels * devicePixelRatio),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw on a canvas");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}
