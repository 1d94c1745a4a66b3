name: Wolf
edge: 1
harm: 2
hp: 5
