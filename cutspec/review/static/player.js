// The preview. A new video is loaded out of sight, and takes the old one's place once it has a picture.

import { Refusal, get, videoUrl } from "./api.js";
import { h } from "./dom.js";
import { doing } from "./notices.js";

const UNPLAYABLE = { message: "this browser cannot play the preview", help: "it needs H.264 and AAC", places: [] };

function next(video, event) {
  return new Promise((resolve, reject) => {
    video.addEventListener(event, resolve, { once: true });
    video.addEventListener("error", () => reject(new Refusal([UNPLAYABLE])), { once: true });
  });
}

function release(video) {
  video.removeAttribute("src");
  video.load();
  video.remove();
}

export class Player {
  #video = h("video");
  #shown = null;
  #wanted = null;
  #until = null;
  #time = 0;
  #frame = 0;
  #mixing = Promise.resolve();

  /** `changed` is called whenever the time or the playing state changes. */
  constructor(screen, changed) {
    this.changed = changed;
    screen.prepend(this.#video);
  }

  get time() {
    return this.#time;
  }

  get playing() {
    return !this.#video.paused;
  }

  /** Playing on through the edit, and not just one stretch of it. */
  get running() {
    return this.playing && !this.#until;
  }

  get muted() {
    return this.#video.muted;
  }

  set muted(muted) {
    this.#video.muted = muted;
  }

  /** Resolves once there is a picture, or to false if another preview was asked for meanwhile. The `interim` stands in
   * while the `video`'s sound is mixed; `heard` is called when that is done. */
  async load({ video, interim }, heard = () => {}) {
    const wanted = (this.#wanted = {});
    const direct = interim === video || video === this.#shown || (await get("api/made", { name: video }));
    if (direct) heard();
    if (!(await this.#show(direct ? video : interim, wanted))) return false;
    // One mix at a time, and none for a preview that has been left by its turn.
    const mix = () => doing("Mixing the shots' sound", async () => (await this.#show(video, wanted)) && heard());
    if (!direct) this.#mixing = this.#mixing.then(mix);
    return true;
  }

  async #show(name, wanted) {
    if (wanted !== this.#wanted || name === this.#shown) return wanted === this.#wanted;
    const video = h("video", { src: await videoUrl(name), preload: "auto", playsinline: true });
    await next(video, "loadedmetadata");
    video.currentTime = this.#time;
    await next(video, "seeked");
    if (wanted !== this.#wanted) {
      release(video);
      return false;
    }
    const [old, resume] = [this.#video, this.playing];
    video.muted = old.muted;
    video.dataset.name = this.#shown = name;
    for (const event of ["play", "pause", "ended"]) video.addEventListener(event, () => this.#tick(video));
    old.before((this.#video = video));
    release(old);
    if (Math.abs(video.currentTime - this.#time) > 0.001) video.currentTime = this.#time;
    if (resume) this.#start();
    this.changed();
    return true;
  }

  /** A stretch that was playing ends here; it must not run on into other shots. */
  seek(seconds) {
    if (this.#until) this.pause();
    this.#until = null;
    this.#video.currentTime = this.#time = seconds;
    this.changed();
  }

  /** With a stretch, it plays from `start` to `end` and then comes to rest at `rest`. */
  play(stretch) {
    if (stretch) this.seek(stretch.start);
    this.#until = stretch ?? null;
    this.#start();
  }

  #start() {
    if (this.#shown) this.#video.play().catch(() => {}); // it rejects when a pause overtakes it
  }

  pause() {
    this.#video.pause();
  }

  #tick(video) {
    if (video !== this.#video) return;
    cancelAnimationFrame(this.#frame);
    this.#time = video.currentTime;
    if (this.#until && (this.#time >= this.#until.end || video.ended)) {
      this.seek(this.#until.rest);
    }
    if (!video.paused) this.#frame = requestAnimationFrame(() => this.#tick(video));
    this.changed();
  }
}
