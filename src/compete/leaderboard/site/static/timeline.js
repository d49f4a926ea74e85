"use strict";

const KEYFRAME = 32;

function applyDifference(before, difference) {
  return difference.flatMap((part) =>
    Array.isArray(part) ? before.slice(part[0], part[0] + part[1]) : part,
  );
}

/** A match's frames. Whole scenes are kept at intervals, so any ply is a few steps from one. */
class Timeline {
  frames = [];
  /** For each frame, the seconds that each seat has used so far. */
  clocks = [];
  slowest = 0;
  #keyframes = [];
  #latest = [];

  constructor(seats) {
    this.seats = seats;
  }

  get last() {
    return this.frames.length - 1;
  }

  add(frame) {
    this.#latest = applyDifference(this.#latest, frame.scene);
    if (this.frames.length % KEYFRAME === 0) this.#keyframes.push(this.#latest);
    const clock = [...(this.clocks.at(-1) ?? Array(this.seats).fill(0))];
    for (const [seat, , seconds] of frame.moves ?? []) {
      clock[seat] += seconds;
      this.slowest = Math.max(this.slowest, seconds);
    }
    this.clocks.push(clock);
    this.frames.push(frame);
  }

  scene(ply) {
    let scene = this.#keyframes[Math.floor(ply / KEYFRAME)];
    for (let at = ply - (ply % KEYFRAME) + 1; at <= ply; at++) {
      scene = applyDifference(scene, this.frames[at].scene);
    }
    return scene;
  }
}
