export const GameMenu = () => null;
