import { signal } from "@preact/signals";

/** One of odds, balance, play and book; or edit, where the screen is too narrow to show both. */
export const view = signal("odds");
