import { effect, signal } from "@preact/signals";

/** One of odds, balance, play and book; or edit, where the screen is too narrow to show both. */
export const view = signal(history.state?.view ?? "odds");

effect(() => history.replaceState({ view: view.value }, "")); // which outlasts a reload
