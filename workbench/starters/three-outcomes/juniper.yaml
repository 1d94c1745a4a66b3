name: Juniper
edge: 1
harm: 2
hp: 7
