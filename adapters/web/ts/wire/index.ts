// Each format stands for a Rust type with its attributes: see docs/messages.md.

export * from "./codec.js";
export * from "./formats.js";
