export const PlayView = () => null;
