name: Ash
bonus: 4
armor: 13
hp: 10
