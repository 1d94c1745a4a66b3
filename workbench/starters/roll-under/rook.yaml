name: Rook
combat: 55
armor: 1
hp: 10
