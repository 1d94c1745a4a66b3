export const BalanceView = () => null;
