name: Ghoul
combat: 45
armor: 0
hp: 12
