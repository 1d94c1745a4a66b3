name: Brute
bonus: 2
armor: 11
hp: 14
