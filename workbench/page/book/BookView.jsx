export const BookView = () => null;
