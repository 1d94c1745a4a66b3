export const OddsView = () => null;
