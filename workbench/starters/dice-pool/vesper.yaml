name: Vesper
prowess: 4
guard: 1
hp: 4
