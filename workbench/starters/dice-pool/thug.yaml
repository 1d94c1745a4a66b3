name: Thug
prowess: 5
guard: 0
hp: 6
